"""`handlens-train push` and `rollback`."""

from pathlib import Path
from typing import IO, cast

import click

from handlens.cli.paired import address_option, handheld_option, one_handheld, reach


@click.command(short_help="Send a model to a paired handheld.")
@click.argument("bundle", type=Path)
@handheld_option
@address_option
def push(bundle: Path, name: str | None, address: str | None) -> None:
    """Send a model to a paired handheld, which tests it and then switches to it."""
    from tqdm import tqdm

    from handlens.inference.bundle import read_bundle

    read_bundle(bundle)  # a damaged one is not worth the upload
    size_bytes = bundle.stat().st_size
    with reach(one_handheld(name), address) as client, bundle.open("rb") as file:
        with tqdm.wrapattr(file, "read", size_bytes, desc=client.paired.name, disable=None, leave=False) as counted:
            state = client.push_model(cast(IO[bytes], counted), size_bytes)
        click.echo(f"{state.name} now uses {state.model}.")
        if state.earlier_model:
            click.echo(f"To go back to {state.earlier_model}: handlens-train rollback")


@click.command(short_help="Make a paired handheld go back one model.")
@handheld_option
@address_option
def rollback(name: str | None, address: str | None) -> None:
    """Make a paired handheld go back to the model that it had before."""
    with reach(one_handheld(name), address) as client:
        state = client.roll_back_model()
    click.echo(f"{state.name} now uses {state.model}.")
