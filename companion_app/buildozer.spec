# Untested: no APK has been built from this. The steps are in docs/tablet.md.

[app]
title = Handlens
package.name = handlens
package.domain = org.handlens
version = 0.1.0

# Filled by stage_android.py, because buildozer packs one folder and the app is in several.
source.dir = ../build/android/source
source.include_exts = py,csv,sql,toml,ttf,png,md
icon.filename = %(source.dir)s/icon.png
presplash.filename = %(source.dir)s/icon.png
android.presplash_color = #0D2735

requirements = python3,sqlite3,openssl,pyjnius,kivy,filetype,numpy,scipy,urllib3,cattrs,attrs,typing_extensions,utm,pillow,matplotlib,chardet
orientation = landscape, portrait, landscape-reverse, portrait-reverse

android.permissions = INTERNET, ACCESS_NETWORK_STATE, CHANGE_NETWORK_STATE, CHANGE_WIFI_MULTICAST_STATE
android.archs = arm64-v8a
# Exports go to Documents, which an app may write to without a permission from Android 11.
android.minapi = 30
android.ndk_api = 30
# The Fortran compiler that scipy's recipe fetches exists for this one alone.
android.ndk = 28c
# A backup would take the pairing tokens off the tablet.
android.allow_backup = False

[buildozer]
build_dir = ../build/android/work
bin_dir = ../build/android
