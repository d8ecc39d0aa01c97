"""The start of the Android app, where it is called main.py. It has never been run."""

from importlib import import_module
from pathlib import Path

from handlens_companion.cli import run
from handlens_companion.folders import Folders
from handlens_companion.work.android_wifi import WifiBinding

jnius = import_module("jnius")  # which exists only on Android
activity = jnius.autoclass("org.kivy.android.PythonActivity").mActivity
environment = jnius.autoclass("android.os.Environment")
# Without this lock, Android drops the multicast packets by which handhelds are found.
lock = jnius.cast("android.net.wifi.WifiManager", activity.getSystemService("wifi")).createMulticastLock("handlens")
lock.acquire()
connectivity = jnius.cast("android.net.ConnectivityManager", activity.getSystemService("connectivity"))
WifiBinding(connectivity, jnius.autoclass).keep()
documents = environment.getExternalStoragePublicDirectory(environment.DIRECTORY_DOCUMENTS).getPath()
run(Folders(Path(activity.getFilesDir().getPath()) / "handlens", Path(documents) / "Handlens"))
