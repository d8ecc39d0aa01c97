"""`handlens doctor` and `handlens install`."""

from pathlib import Path

import click

from handlens_device.cli.run import settings_option
from handlens_device.settings.paths import PROGRAM, SETTINGS_FILE


@click.command()
@settings_option
@click.option("--terminal", is_flag=True, help="Leave out the display, buttons and whatever else is on the pins.")
def doctor(settings_path: Path | None, terminal: bool) -> None:
    """Try each part of the handheld, and say what to fix. The exit status is 1 if anything must be."""
    from handlens_device.doctor import Doctor
    from handlens_device.settings.reading import read_settings
    from handlens_device.system.pins import open_pins

    path = settings_path or SETTINGS_FILE
    settings, healthy = read_settings(path), True
    click.echo(f"{'ok':5}{'settings':14}{path}")
    for part, grade, text in Doctor(settings, None if terminal else open_pins).findings():
        click.echo(f"{grade:5}{part:14}{text}")
        healthy &= grade != "FIX"
    if not healthy:
        raise SystemExit(1)


@click.command()
@click.option("--root", type=Path, required=True, metavar="FOLDER", help="/ on the Pi, or where its card is mounted.")
@click.option("--program", type=Path, default=PROGRAM, show_default=True, help="The handlens command on the Pi.")
@click.option(
    "--access-point", "wifi_country", metavar="COUNTRY", help="Make a Wi-Fi network, by this country's rules."
)
@click.option("--clock-module", is_flag=True, help="A DS3231 is on the I2C pins.")
@click.option("--spectrometer-usb", metavar="VENDOR:PRODUCT", help="Name this port /dev/handlens-spectrometer.")
@click.option("--gps-usb", metavar="VENDOR:PRODUCT", help="Name this port /dev/handlens-gps, in place of any u-blox.")
def install(
    root: Path,
    program: Path,
    wifi_country: str | None,
    clock_module: bool,
    spectrometer_usb: str | None,
    gps_usb: str | None,
) -> None:
    """Write the service, udev rules, boot options and settings for Raspberry Pi OS.

    scripts/install.sh calls this, after installing the program. Settings and a passphrase that exist are kept.
    """
    from handlens_device.system import installer

    options = installer.InstallOptions(program, clock_module, spectrometer_usb, gps_usb, wifi_country)
    click.echo("\n".join(installer.install(root, options)))
