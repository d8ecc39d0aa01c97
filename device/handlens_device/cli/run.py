"""`handlens run` and `handlens settings`."""

import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from handlens.errors import InputError
from handlens_device.settings.paths import COMMENTED_DEFAULTS, SETTINGS_FILE

settings_option = click.option(
    "--settings", "settings_path", metavar="TOML", type=Path, help=f"The settings file, in place of {SETTINGS_FILE}."
)


@click.command()
@settings_option
@click.option("--data", metavar="FOLDER", type=Path, help="The data folder, in place of the one in the settings.")
@click.option("--terminal", is_flag=True, help="Use this terminal in place of the display, trigger and buttons.")
@click.option("--simulate", is_flag=True, help="Practise on a simulated spectrometer. Scans are kept only with --data.")
@click.option("--listen", metavar="ADDRESS[:PORT]", help="Where the link listens, in place of the settings' choice.")
def run(settings_path: Path | None, data: Path | None, terminal: bool, simulate: bool, listen: str | None) -> None:
    """Run the handheld.

    To try it on any Linux or macOS computer: handlens run --terminal --simulate
    """
    if terminal and sys.stdin is None:
        raise InputError("standard input is closed, and --terminal reads its keys from there")
    from handlens.link.protocol import split_address
    from handlens_device.controls.keys import Key
    from handlens_device.firmware import run_firmware
    from handlens_device.last_screen import show_mistake_in_settings
    from handlens_device.rehearsal import rehearse
    from handlens_device.settings.reading import read_settings
    from handlens_device.settings.sections import LinkSettings, Settings
    from handlens_device.system.watchdog import POWER_OFF_STATUS

    path = settings_path or SETTINGS_FILE
    try:
        settings = Settings() if simulate and not settings_path else read_settings(path)
    except InputError as mistake:
        if not terminal:
            show_mistake_in_settings(path, mistake)
        raise
    if listen:
        settings = replace(settings, link=LinkSettings(True, *split_address(listen)))
    with ExitStack() as stack:
        if simulate and not data:
            # Practice must not move the real next depth or sample number.
            data = Path(stack.enter_context(TemporaryDirectory(prefix="handlens-")))
        if data:
            settings = replace(settings, storage=replace(settings.storage, data_folder=data))
        stopped_by = (rehearse if simulate else run_firmware)(settings, click.echo if terminal else None)
    if stopped_by is Key.POWER:
        raise SystemExit(POWER_OFF_STATUS)


@click.command("settings")
def print_settings() -> None:
    """Print the commented settings file, to save and edit."""
    click.echo(COMMENTED_DEFAULTS.read_text(encoding="utf-8"), nl=False)
