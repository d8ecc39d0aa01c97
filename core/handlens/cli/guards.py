"""What the command-line programs share: how they fail, and how they guard their outputs."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from handlens.errors import HandlensError, InputError, describe_error
from handlens.files import check_output
from handlens.printable import without_control_codes


def say(text: str, *, err: bool = False) -> None:
    """Print a line that may hold users' text, which must not act on the terminal."""
    click.echo(without_control_codes(text), err=err)


def check_outputs(outputs: list[Path], inputs: Iterable[Path], overwrite: bool) -> None:
    """Refuse outputs that cannot be written. Even --overwrite does not replace a file that the command reads."""
    taken = {file.resolve() for file in inputs} if outputs else set()
    for out in outputs:
        if out.resolve() in taken:
            raise InputError(f"{out} is also an input or another output; give it a name of its own")
        if out.suffix.lower() in (".xlsx", ".xls"):
            raise InputError(f"{out}: Handlens writes no workbooks; end the name in .csv, which Excel opens")
        taken.add(out.resolve())
        check_output(out, overwrite)


class CommandGroup(click.Group):
    """Turns the errors that a user can fix into one line and exit status 1."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader, such as `head`, has left
        except (HandlensError, OSError) as error:
            raise click.ClickException(describe_error(error)) from error
