"""What the commands that read spectrum files share: the options that settle an unclear file, and the batch."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from io import TextIOWrapper
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO, TypeVar, cast

import click

from handlens.cli.guards import say
from handlens.errors import HandlensError, InputError, describe_error
from handlens.files import whole_text_file
from handlens.formats.options import AXIS_KINDS, DATE_ORDERS, VALUE_KINDS, NoSpectraError, ReadOptions

if TYPE_CHECKING:
    from handlens.spectra.collection import Spectra

_READ_OPTIONS = {
    "scale": {"type": float, "metavar": "N", "help": "The value that means 100% reflectance: 1, 100, 10000."},
    "values": {"type": click.Choice(VALUE_KINDS), "help": "What the values are. Absorbance is log10(1/R)."},
    "white": {"metavar": "FILE_OR_NAME", "help": "The white reference for counts or radiance."},
    "axis": {"type": click.Choice(AXIS_KINDS), "help": "What the bands are, where the file does not say."},
    "sheet": {"metavar": "NAME", "help": "Only this sheet of a workbook."},
    "dates": {"type": click.Choice(DATE_ORDERS), "help": "How to read a date such as 01/02/2024."},
}
_MOST_WARNINGS = 20
_Item = TypeVar("_Item")


def reading_files(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options for unclear files, and pass them to the command as `options`."""

    @wraps(command)
    def with_options(**given: Any) -> None:
        options = ReadOptions(**{name: given.pop(name) for name in _READ_OPTIONS})
        command(options=options, **given)

    decorated: Callable[..., None] = with_options
    for name, settings in reversed(_READ_OPTIONS.items()):
        decorated = click.option(f"--{name}", **settings)(decorated)  # type: ignore[arg-type]
    return decorated


@contextmanager
def text_output(out: Path | None) -> Iterator[TextIO]:
    """A file that is written whole or not at all, or else standard output. Both are UTF-8 on any system."""
    if out:
        with whole_text_file(out) as file:
            yield file
        return
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")
    yield sys.stdout
    sys.stdout.flush()


@contextmanager
def progress(unit: str, *, prints: bool = False) -> Iterator[Callable[[int], object]]:
    """Count on the terminal once a run has taken a second, unless the output is already scrolling by there."""
    if not sys.stderr.isatty() or (prints and sys.stdout.isatty()):
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(unit=f" {unit}", delay=1, leave=False) as bar:
        yield bar.update


def counted(items: Iterable[_Item], unit: str, *, prints: bool = False) -> Iterator[_Item]:
    with progress(unit, prints=prints) as advance:
        for item in items:
            yield item
            advance(1)


@contextmanager
def showing_bytes(file: TextIO) -> Iterator[TextIO]:
    """Count on the terminal the bytes that are written to this file, once that has taken a second."""
    if not sys.stderr.isatty() or file.isatty():
        yield file
        return
    from tqdm import tqdm

    with tqdm.wrapattr(file, "write", desc="Writing", delay=1, leave=False) as watched:
        yield cast("TextIO", watched)


class Batch:
    """Files and folders, in the order given. A bad file is reported, and the rest go on."""

    def __init__(self, paths: Iterable[Path], options: ReadOptions, outputs: Iterable[Path] = ()) -> None:
        self._paths, self._options, self._outputs = paths, options, list(outputs)
        self._failed, self._warnings = False, 0

    def inputs(self) -> Iterator[Path]:
        """The files that were named, with their partners."""
        from handlens.formats.pairs import with_partners

        named = [*self._paths, *([Path(self._options.white)] if self._options.white else [])]
        return (file for path in named for file in with_partners(path))

    def files(self) -> Iterator[tuple[Path, Callable[[], Iterator["Spectra"]]]]:
        """Each file, with a function that streams it. Call that inside `reporting`."""
        from handlens.formats.folders import sources

        for path in self._paths:
            with self.reporting():
                yield from sources(path, self._options, self._outputs)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except NoSpectraError as error:
            if error.expected:
                say(f"Skipped {error}", err=True)
            else:
                self.fail(error)
        except InputError as error:
            self.fail(error)

    def fail(self, error: HandlensError | OSError) -> None:
        click.ClickException(describe_error(error)).show()
        self._failed = True

    def warn(self, file: Path, spectra: "Spectra") -> "Spectra":
        """Print what the reader had to say about these spectra, and hand them on."""
        for name, details in zip(spectra.ids, spectra.details, strict=True):
            for warning in details.warnings:
                self._warnings += 1
                if self._warnings <= _MOST_WARNINGS:
                    say(f"Warning: {file}, {name}: {warning}", err=True)
        return spectra

    def finish(self) -> None:
        if self._warnings > _MOST_WARNINGS:
            say(f"Warning: there were {self._warnings - _MOST_WARNINGS:,} more warnings.", err=True)
        if self._failed:
            raise SystemExit(1)
