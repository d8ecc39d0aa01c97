"""The emulated handheld on the bench: its machine, its spectrometer and its user."""

import io
import sqlite3
import subprocess
import tarfile
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from boot_test.disk import HERE
from boot_test.geologist import Geologist
from boot_test.machine import Machine

from handlens.store.repair import check
from handlens.store.scans import ScanStore

DATA_FOLDER = "/var/lib/handlens"
# The emulator is too slow for the driver's own timeout, and its lamp needs no warming.
_SETTINGS = """\
instrument = { simulated = true, timeout_s = 30 }
measurement = { sample_averages = 2, reference_averages = 8, lamp_settle_s = 0, warm_up_s = 0 }
pins = { lamp = 27, low_battery = 26 }
"""
_INSTALLED = ("LICENSE", "README.md", "constraints.txt", "pyproject.toml", "scripts", "models")
_INSTALLED += ("companion_app", "core", "device", "training")


class Bench:
    """`folder` holds the card, the sticks and the logs."""

    def __init__(self, folder, instrument, rng, screen_log):
        self.folder, self.rng, self._instrument = folder, rng, instrument
        self.geologist = Geologist(instrument.optics, screen_log)
        self.machine = None
        expose = instrument.optics.expose

        def expose_under_the_wired_lamp(*arguments):
            instrument.optics.lamp_on = self.machine.lamp_is_lit()
            return expose(*arguments)

        instrument.optics.expose = expose_under_the_wired_lamp

    def power_on(self):
        """Boot, with the spectrometer starting afresh too."""
        self._instrument.unplug()
        self._instrument.plug_in()
        self.machine = self.geologist.machine = Machine(self.folder, self._instrument.port)
        self.geologist.prompt = ""
        self.machine.await_boot()

    def shut_down(self):
        self.machine.start("systemctl poweroff")
        self.machine.await_power_off()
        self.geologist.catch_up()

    def run(self, command):
        return self.machine.run(command)

    def await_success(self, command):
        self.run(f"timeout 600 sh -c 'until {command}; do sleep 1; done'")

    def start_service(self):
        self.geologist.catch_up()
        self.run("systemctl start handlens")
        self.geologist.await_prompt()

    def service(self, name):
        """One of systemd's properties of the service."""
        return self.run(f"systemctl show handlens --value --property {name}")

    def write_settings(self, more=""):
        self.machine.write("/etc/handlens/handlens.toml", (_SETTINGS + more).encode())

    def install(self, commit, options):
        """Run the installer of a commit, or with None that of the working tree, and return what it printed."""
        git = ["git", "-C", HERE.parent]
        if commit:
            archive = subprocess.check_output([*git, "archive", commit, *_INSTALLED])
        else:
            names = subprocess.check_output([*git, "ls-files", "-co", "--exclude-standard", *_INSTALLED], text=True)
            with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as files:
                for name in names.splitlines():
                    files.add(HERE.parent / name, name)
            archive = packed.getvalue()
        self.machine.write("/root/source.tar", archive)
        self.run("rm -rf /root/handlens; mkdir /root/handlens; tar -xf /root/source.tar -C /root/handlens")
        return self.run(f"/root/handlens/scripts/install.sh {options} 2>&1")

    def store_format(self):
        """The format of the handheld's store, read without migrating it."""
        with TemporaryDirectory() as folder:
            self._fetch(DATA_FOLDER, folder)
            with closing(sqlite3.connect(Path(folder, "scans.sqlite"))) as connection:
                return connection.execute("PRAGMA user_version").fetchone()[0]

    def audit(self, guest_folder=DATA_FOLDER):
        """Audit the store in a folder of the machine."""
        with TemporaryDirectory() as folder:
            self._fetch(guest_folder, folder)
            return self.audit_file(Path(folder, "scans.sqlite"))

    def audit_file(self, path):
        """Hold a store to all that was measured and shown so far, as the soak does, and return its number of scans."""
        with ScanStore(path) as store:
            check(store)
            failures = self.geologist.audit.failures(store)
            assert not failures, failures
            return store.count()

    def _fetch(self, guest_folder, folder):
        """Copy a folder with the firmware paused, so that a store and its log are of the same moment."""
        self.run("systemctl freeze handlens")
        self.machine.fetch(guest_folder, folder)
        self.run("systemctl thaw handlens")
