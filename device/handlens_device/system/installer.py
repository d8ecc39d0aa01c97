"""Setting up Raspberry Pi OS to be a handheld. It only writes files under a root folder, and may be run again."""

import re
from dataclasses import dataclass
from pathlib import Path

from handlens.errors import InputError
from handlens.files import whole_file
from handlens_device.settings.paths import COMMENTED_DEFAULTS, PROGRAM, SETTINGS_FILE
from handlens_device.settings.reading import read_settings
from handlens_device.system import access_point, system_files

SERVICE_FILE = Path("/etc/systemd/system/handlens.service")
_ENABLED_LINK = SERVICE_FILE.parent / "multi-user.target.wants" / SERVICE_FILE.name
_BOOT_CONFIG, _KERNEL_LINE = Path("/boot/firmware/config.txt"), Path("/boot/firmware/cmdline.txt")


@dataclass(frozen=True)
class InstallOptions:
    """What to install. USB devices are named as vendor:product. `wifi_country` turns the access point on."""

    program: Path = PROGRAM
    clock_module: bool = False
    spectrometer_usb: str | None = None
    gps_usb: str | None = None
    wifi_country: str | None = None


def install(root: Path, options: InstallOptions) -> list[str]:
    """Write the system's files, and return what to tell the user. Everything is checked before anything is written."""

    def inside(path: Path) -> Path:
        return root / path.relative_to("/")

    if not (inside(_BOOT_CONFIG).is_file() and inside(_KERNEL_LINE).is_file()):
        raise InputError(f"{inside(_BOOT_CONFIG)} is missing: this is not Raspberry Pi OS, bookworm or later")
    has_settings = inside(SETTINGS_FILE).exists()
    data_folder = read_settings(inside(SETTINGS_FILE) if has_settings else COMMENTED_DEFAULTS).storage.data_folder
    for path in (options.program, data_folder):
        _check_service_path(path)
    if not inside(options.program).is_file():
        raise InputError(f"{inside(options.program)} is missing: run scripts/install.sh, which puts it there")
    # The service is made the folder's owner, which must not happen to a folder that others use.
    if "handlens" not in str(data_folder) or data_folder.is_relative_to(inside(SETTINGS_FILE.parent).absolute()):
        raise InputError(f"data_folder {data_folder} must be a full path, with handlens in its name")

    files = {
        SERVICE_FILE: system_files.service(options.program, data_folder),
        Path("/etc/sysusers.d/handlens.conf"): system_files.user(data_folder),
        Path("/etc/tmpfiles.d/handlens.conf"): system_files.data_folder_rule(data_folder),
        Path("/etc/systemd/system.conf.d/handlens.conf"): system_files.HARDWARE_WATCHDOG,
        Path("/etc/udev/rules.d/90-handlens.rules"): system_files.udev_rules(options.spectrometer_usb, options.gps_usb),
        _BOOT_CONFIG: system_files.boot_config(_read(inside(_BOOT_CONFIG)), clock_module=options.clock_module),
        _KERNEL_LINE: system_files.kernel_line(_read(inside(_KERNEL_LINE)), options.wifi_country),
    }
    if not has_settings:
        files[SETTINGS_FILE] = _read(COMMENTED_DEFAULTS)
    for path in (_BOOT_CONFIG, _KERNEL_LINE):
        if not (backup := inside(path).with_suffix(".before-handlens")).exists():
            _write(backup, _read(inside(path)))
    for path, text in files.items():
        _write(inside(path), text)
    inside(_ENABLED_LINK).parent.mkdir(exist_ok=True)
    inside(_ENABLED_LINK).unlink(missing_ok=True)
    inside(_ENABLED_LINK).symlink_to(SERVICE_FILE)

    report = [f"Wrote {inside(path)}" for path in files]
    if options.wifi_country:
        profile = inside(access_point.PROFILE)
        if not profile.exists():
            _write(profile, access_point.new_profile(), mode=0o600)
        name, passphrase = access_point.credentials(_read(profile))
        report.append(f"After the restart, the Wi-Fi network is {name} and its passphrase is {passphrase}")
    return report


def _check_service_path(path: Path) -> None:
    """Refuse a path that the service could not use.

    systemd gives spaces, quotes, % and $ meanings of their own, and the service cannot see home folders.
    """
    if not re.fullmatch(r"(/[\w+-][\w.+-]*)+", str(path), re.ASCII) or path.parts[1] in ("home", "root", "tmp"):
        raise InputError(f"the service cannot use {path}: give a plain, full path outside /home, /root and /tmp")


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="surrogateescape")


def _write(path: Path, text: str, mode: int = 0o644) -> None:
    """Write a file whole or not at all, since half a boot file leaves a Pi that does not start."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with whole_file(path) as unfinished:
        unfinished.touch(mode)
        unfinished.write_bytes(text.encode("utf-8", "surrogateescape"))
