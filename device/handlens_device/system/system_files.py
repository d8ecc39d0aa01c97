"""The text of the files that the installer writes."""

import re
from pathlib import Path

from handlens.errors import InputError
from handlens_device.settings.paths import USB_FOLDER
from handlens_device.system.watchdog import POWER_OFF_STATUS

_BLOCK_START, _BLOCK_END = "# Handlens: start", "# Handlens: end"
_GROUPS = ("dialout", "gpio", "spi")
_U_BLOX_VENDOR = "1546"

_USB_SPECTROMETERS = """\
# Lets the firmware open an Optosky or an Ocean Optics spectrometer through libusb.
SUBSYSTEM=="usb", ATTR{idVendor}=="0483", ATTR{idProduct}=="6666", GROUP="dialout", MODE="0660"
SUBSYSTEM=="usb", ATTR{idVendor}=="2457", GROUP="dialout", MODE="0660"
"""

_USB_STICKS = """\
# Mounts a USB stick for the firmware, which reads models from it and writes backups to it.
ACTION=="add", SUBSYSTEMS=="usb", SUBSYSTEM=="block", ENV{ID_FS_TYPE}=="vfat|exfat", ENV{ID_FS_LABEL}!="bootfs", \\
    RUN{program}+="/usr/bin/systemd-mount --no-block --automount=no --collect --owner=handlens \\
    -o nosuid,nodev,noexec $devnode"
"""

HARDWARE_WATCHDOG = """\
# Restarts the computer if the kernel or systemd hangs. A Pi's watchdog counts to 15 s at most.
[Manager]
RuntimeWatchdogSec=14
"""


def service(program: Path, data_folder: Path) -> str:
    return f"""\
[Unit]
Description=Handlens field spectrometer
RequiresMountsFor={data_folder}
StartLimitIntervalSec=0

[Service]
Type=notify
ExecStart={program} run
User=handlens
# lgpio keeps a pipe in the working folder.
WorkingDirectory={data_folder}
UMask=0027
Restart=always
RestartSec=2
# Longer than a dark and white, which is the longest that the firmware goes without reporting.
WatchdogSec=180
# The firmware asks for a shutdown by its exit status. Only this line, marked +, runs as root.
SuccessExitStatus={POWER_OFF_STATUS}
RestartPreventExitStatus={POWER_OFF_STATUS}
ExecStopPost=+/bin/sh -c 'if [ "$$EXIT_STATUS" = {POWER_OFF_STATUS} ]; then systemctl --no-block poweroff; fi'
# One heap for all threads saves several megabytes.
Environment=MALLOC_ARENA_MAX=1 OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE=1
ProtectSystem=strict
ReadWritePaths={data_folder}
ReadWritePaths=-{USB_FOLDER}
ProtectHome=yes
NoNewPrivileges=yes
CapabilityBoundingSet=

[Install]
WantedBy=multi-user.target
"""


def user(data_folder: Path) -> str:
    return f'u handlens - "Handlens firmware" {data_folder}\n' + "".join(f"m handlens {name}\n" for name in _GROUPS)


def data_folder_rule(data_folder: Path) -> str:
    return f"d {data_folder} 0750 handlens handlens -\n"


def udev_rules(spectrometer_usb: str | None, gps_usb: str | None) -> str:
    devices = {"handlens-gps": _usb_match(gps_usb) if gps_usb else f'ATTRS{{idVendor}}=="{_U_BLOX_VENDOR}"'}
    if spectrometer_usb:
        if spectrometer_usb.lower() == (gps_usb or "").lower():
            raise InputError("the spectrometer and the GPS share a USB id: use their names in /dev/serial/by-path")
        devices["handlens-spectrometer"] = _usb_match(spectrometer_usb)
    ports = "".join(
        f'SUBSYSTEM=="tty", {match}, SYMLINK+="{name}", GROUP="dialout", MODE="0660", ENV{{ID_MM_DEVICE_IGNORE}}="1"\n'
        for name, match in devices.items()
    )
    heading = "# Names that outlast unplugging, on ports that ModemManager must not probe.\n"
    return heading + ports + _USB_SPECTROMETERS + _USB_STICKS


def boot_config(existing: str, *, clock_module: bool) -> str:
    """The Pi's config.txt, with the handheld's options.

    Bluetooth is turned off to give the pins the full UART, whose speed does not follow the processor's clock. On a
    Pi 5, /dev/serial0 is the debug connector unless it is moved to the pins, and the kernel sets only the first clock,
    so the Pi's own makes way for the module.
    """
    others = re.sub(f"{_BLOCK_START}.*?{_BLOCK_END}\n?", "", existing, flags=re.DOTALL).rstrip()
    lines = ["[pi5]", "dtparam=uart0=on", "dtparam=uart0_console=on", *(["dtparam=rtc=off"] if clock_module else [])]
    lines += ["[all]", "dtparam=spi=on", "enable_uart=1", "dtoverlay=disable-bt"]
    lines += ["dtparam=i2c_arm=on", "dtoverlay=i2c-rtc,ds3231"] if clock_module else []
    return "\n".join([others, "", _BLOCK_START, *lines, _BLOCK_END, ""])


def kernel_line(existing: str, wifi_country: str | None) -> str:
    """The kernel's command line without the serial console, whose messages would go to the spectrometer as commands."""
    words = [word for word in existing.split() if not re.match("console=(serial|ttyAMA|ttyS)", word)]
    if wifi_country is not None:
        if not re.fullmatch("[A-Za-z]{2}", wifi_country):
            raise InputError(f"{wifi_country!r} is not a country code of two letters, such as AU or CL")
        words = [word for word in words if not word.startswith("cfg80211.ieee80211_regdom=")]
        words.append(f"cfg80211.ieee80211_regdom={wifi_country.upper()}")
    return " ".join(words) + "\n"


def _usb_match(usb_id: str) -> str:
    if not re.fullmatch("[0-9a-f]{4}:[0-9a-f]{4}", usb_id.lower()):
        raise InputError(f"{usb_id!r} is not a USB id: give vendor:product as lsusb shows it, such as 0403:6001")
    vendor, product = usb_id.lower().split(":")
    return f'ATTRS{{idVendor}}=="{vendor}", ATTRS{{idProduct}}=="{product}"'
