"""`handlens-train push` and `rollback`."""

from pathlib import Path
from typing import IO, cast

import click

from handlens.cli.paired import address_option, handheld_option, one_handheld, reach


@click.command(short_help="Send a model or a grade file to a paired handheld.")
@click.argument("path", metavar="BUNDLE_OR_GRADES", type=Path)
@handheld_option
@address_option
def push(path: Path, name: str | None, address: str | None) -> None:
    """Send a model or a grade file to a paired handheld, which tests it and then switches to it."""
    from tqdm import tqdm

    from handlens.grades.file import is_grade_file, read_grades
    from handlens.inference.bundle import read_bundle

    of_grades = is_grade_file(path)
    (read_grades if of_grades else read_bundle)(path)  # a damaged one is not worth the upload
    size_bytes = path.stat().st_size
    with reach(one_handheld(name), address) as client, path.open("rb") as file:
        with tqdm.wrapattr(file, "read", size_bytes, desc=client.paired.name, disable=None, leave=False) as counted:
            state = (client.push_grades if of_grades else client.push_model)(cast(IO[bytes], counted), size_bytes)
        click.echo(f"{state.name} now uses {state.grades if of_grades else state.model}.")
        if of_grades:
            click.echo(f"To go back to {state.earlier_grades or 'no estimates'}: handlens-train rollback --grades")
        elif state.earlier_model:
            click.echo(f"To go back to {state.earlier_model}: handlens-train rollback")


@click.command(short_help="Make a paired handheld go back one model.")
@click.option("--grades", "of_grades", is_flag=True, help="Go back one grade file, and keep the model.")
@handheld_option
@address_option
def rollback(of_grades: bool, name: str | None, address: str | None) -> None:
    """Make a paired handheld go back to the model, or the grade file, that it had before."""
    with reach(one_handheld(name), address) as client:
        state = client.roll_back_grades() if of_grades else client.roll_back_model()
    click.echo(f"{state.name} now uses {(state.grades or 'no grade file') if of_grades else state.model}.")
