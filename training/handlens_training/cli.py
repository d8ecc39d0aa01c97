"""The `handlens-train` command. Whatever can be refused is refused before Keras takes its seconds to import."""

import importlib.util
import io
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from handlens.cli.guards import CommandGroup, check_outputs
from handlens.errors import HandlensError, InputError
from handlens.files import whole_file
from handlens.identification.candidates import plain_name
from handlens_training.grades.commands import grades, level
from handlens_training.push import push, rollback
from handlens_training.recipes.reading import load_recipe
from handlens_training.study.rows import NETWORKS, PRESETS

if TYPE_CHECKING:
    from handlens_training.own.labelled import Labelled
    from handlens_training.own.training_set import TrainingSet

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def _options(*options: Decorator) -> Decorator:
    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


_library_option = click.option(
    "--library", "zip_path", required=True, metavar="ZIP", type=Path, help="USGS's ASCIIdata_splib07a.zip."
)
_seed_option = click.option("--seed", type=click.IntRange(0, 2**31), default=0, metavar="N", help="Seeds the run.")
_simulated_option = click.option("--include-simulated", is_flag=True, help="Use a store's simulated scans too.")
_spectra_options = _options(
    click.option("--labels", multiple=True, metavar="TABLE", type=Path, help="A table of file, mineral and specimen."),
    click.option("--scans", multiple=True, metavar="STORE", type=Path, help="A scan store with confirmed scans."),
    _simulated_option,
)
_training_options = _options(
    _library_option,
    click.option("--recipe", required=True, metavar="NAME", help="deposit, field, paper, or the path of a TOML file."),
    _spectra_options,
    click.option("--add", multiple=True, metavar="MINERAL", help="Teach a mineral that the recipe lacks."),
    click.option("--skip", multiple=True, metavar="LABEL", help="Leave out your spectra with this label."),
    click.option("--instrument", metavar="STORE", type=Path, help="Fit to the instrument that filled this store."),
    click.option("--narrow", is_flag=True, help="Use only the range that all your spectra cover, and keep short ones."),
    _seed_option,
)


@click.group(cls=CommandGroup, commands=[grades, level, push, rollback])
@click.version_option(package_name="handlens")
def main() -> None:
    """Train, judge and send the models that Handlens runs."""


@main.command()
@_training_options
@click.option(
    "--hold-out",
    type=click.FloatRange(0, 0.9),
    default=0.25,
    show_default=True,
    help="The share of your specimens to keep back for evaluate.",
)
@click.option("--out", required=True, metavar="BUNDLE", type=Path, help="The bundle to write.")
@click.option("--overwrite", is_flag=True, help="Replace BUNDLE if it exists.")
def fit(out: Path, overwrite: bool, **options: Any) -> None:
    """Train a model, convert it to int8 and write its bundle. After an interruption, the same command goes on."""
    inputs = options["zip_path"], options["recipe"], options["instrument"], *options["labels"], *options["scans"]
    check_outputs([out], map(Path, filter(None, inputs)), overwrite)
    data, seed = _training_set(**options), options["seed"]

    from handlens.inference.model import Model
    from handlens_training import fitting
    from handlens_training.evaluation.report import false_alarm_lines, int8_rows
    from handlens_training.own.false_alarms import measure_false_alarms, require_no_invention

    checkpoint = fitting.checkpoint_path(out.parent, data.library, data.recipe, seed)
    _say_device()
    if checkpoint.exists():
        _say(f"Going on from {checkpoint}")
    bundle = fitting.fit(data.library, data.recipe, seed, checkpoint)
    bundle = replace(bundle, training=bundle.training | {"own": data.record})
    false_alarms = measure_false_alarms(Model(bundle), options["zip_path"])
    if not any(one.fails for one in false_alarms):
        bundle.write(out)
    checkpoint.unlink(missing_ok=True)
    require_no_invention(false_alarms)
    if (epochs := len(bundle.training["curves"]["loss"])) < data.recipe.optimiser.epochs:
        _say(f"Stopped early, after {epochs} epochs")
    click.echo("On simulated examples of the specimens that it learned from; evaluate scores it on others:")
    for title, value in int8_rows(bundle):
        click.echo(f"  {title:30}{value:>8}")
    for line in false_alarm_lines(false_alarms):
        click.echo(line)
    click.echo(f"Wrote {out} ({out.stat().st_size / 1e6:.2f} MB)")


@main.command(short_help="Score a model on your labelled spectra, and write a report.")
@click.argument("bundle")
@_library_option
@_spectra_options
@click.option("--current", default="field", show_default=True, metavar="MODEL", help="The model to compare with.")
@click.option("--out", required=True, metavar="HTML", type=Path, help="The report to write.")
@click.option("--overwrite", is_flag=True, help="Replace HTML if it exists.")
def evaluate(bundle: str, zip_path: Path, current: str, out: Path, overwrite: bool, **sources: Any) -> None:
    """Score a model on specimens that it has not learned from, beside the current model and classical matchers."""
    from handlens import load_model
    from handlens_training.evaluation import figures, report, scoring

    check_outputs([out], [Path(bundle), Path(current), zip_path, *sources["labels"], *sources["scans"]], overwrite)
    models = load_model(bundle), load_model(current)
    if not (spectra := _labelled(**sources)):
        raise InputError("give the spectra to score with --labels or --scans")
    evaluation = scoring.evaluate(*models, spectra, zip_path)
    with whole_file(out) as unfinished:
        unfinished.write_text(report.render(evaluation), encoding="utf-8")
    click.echo(report.summary(evaluation))
    for method, *cells in report.headline_rows(evaluation):
        click.echo(f"{method:15}" + "".join(f"{cell:>17}" for cell in cells))
    for line in report.false_alarm_lines(evaluation.false_alarms):
        click.echo(line)
    for warning in figures.warnings(evaluation):
        _say(f"Warning: {warning}")
    click.echo(f"Wrote {out}")


@main.command("cross-validate", short_help="Score a recipe on held-out specimens.")
@_training_options
@click.option(
    "--folds", type=click.IntRange(2, 10), default=3, show_default=True, help="One model is trained for each."
)
@click.option("--examples", type=click.IntRange(1000), help="Train on this many examples, in place of the recipe's.")
def cross_validate(folds: int, examples: int | None, **options: Any) -> None:
    """Score a recipe on simulated rocks made of specimens that are held out of its training, fold by fold."""
    data = _training_set(hold_out=0, **options)

    from handlens_training.cross_validation.folds import score_recipe

    _say_device()
    recipe = replace(data.recipe, examples=examples or data.recipe.examples)
    for name, value in score_recipe(data.library, recipe, folds, options["seed"]).items():
        click.echo(f"{name:56}{value:8.4f}")


@main.command(short_help="Measure an instrument from its scan store.")
@click.argument("store", type=Path)
@_simulated_option
def instrument(store: Path, include_simulated: bool) -> None:
    """Measure an instrument's range, resolution and noise from its scan store, as a table for a recipe."""
    from handlens_training.own.instrument import measure_instrument

    profile = asdict(measure_instrument(store, include_simulated))
    # The empty line ends the last one of a recipe that this is appended to.
    click.echo("\n".join(["", "[instrument]", *(f"{key} = {value}" for key, value in profile.items())]))


@main.command()
@_library_option
@click.option("--preset", type=click.Choice(list(PRESETS)), help="[default: full on a GPU, otherwise cpu]")
@click.option("--network", "networks", multiple=True, type=click.Choice(NETWORKS, False), help="Run only these.")
@click.option("--other-laboratories", metavar="TABLE", type=Path, help="A table of labels, for the third split.")
@click.option("--out", required=True, metavar="FOLDER", type=Path, help="For tables, figures and checkpoints.")
@_seed_option
def study(
    zip_path: Path, preset: str | None, networks: Sequence[str], other_laboratories: Path | None, out: Path, seed: int
) -> None:
    """Repeat the paper's study on simulated measurements. After an interruption, the same command goes on."""
    _require_training_libraries()
    others = _labelled([other_laboratories] if other_laboratories else [], [], False)
    out.mkdir(parents=True, exist_ok=True)

    from handlens_training.study.run import run_study

    device = _say_device()
    efforts = PRESETS[preset or ("cpu" if device == "CPU" else "full")]
    chosen = {name: effort for name, effort in efforts.items() if name in (networks or NETWORKS)}
    click.echo(f"Wrote {run_study(zip_path, chosen, others, seed, out, _say)}")


@main.command(short_help="Fit the band table of simulated rocks.")
@_library_option
@click.option("--out", required=True, metavar="CSV", type=Path, help="The table to write.")
@click.option("--overwrite", is_flag=True, help="Replace CSV if it exists.")
def bands(zip_path: Path, out: Path, overwrite: bool) -> None:
    """Fit the band table from which simulated rocks and reference curves are made."""
    from handlens.formats.usgs_library import UsgsLibrary
    from handlens_training.band_fitting import write_band_table

    check_outputs([out], [zip_path], overwrite)
    table = io.StringIO()
    with UsgsLibrary(zip_path) as library:
        write_band_table(library, table)
    with whole_file(out) as unfinished:
        unfinished.write_text(table.getvalue(), encoding="utf-8")


def _training_set(
    zip_path: Path,
    recipe: str,
    add: Sequence[str],
    skip: Sequence[str],
    instrument: Path | None,
    narrow: bool,
    hold_out: float,
    seed: int,
    **sources: Any,
) -> "TrainingSet":
    _require_training_libraries()

    from handlens_training.own.instrument import measure_instrument
    from handlens_training.own.training_set import gather

    chosen = load_recipe(recipe).adding(add)
    if instrument:
        chosen = replace(chosen, instrument=measure_instrument(instrument, sources["include_simulated"]))
    data = gather(zip_path, chosen, _labelled(**sources), set(map(plain_name, skip)), hold_out, seed, narrow=narrow)
    for note in data.notes:
        _say(note)
    return data


def _labelled(labels: Sequence[Path], scans: Sequence[Path], include_simulated: bool) -> "list[Labelled]":
    from handlens_training.own.confirmed_scans import read_confirmed
    from handlens_training.own.label_table import read_label_table
    from handlens_training.own.labelled import MOST_SPECTRA
    from handlens_training.own.rocks import by_rock

    sources = [(path, *read_label_table(path), "rows that name no mineral") for path in labels]
    sources += [(path, *read_confirmed(path, include_simulated), "simulated or saturated scans") for path in scans]
    for path, _, left_out, reason in sources:
        if left_out:
            _say(f"{path}: left out {left_out} {reason}")
    if len(spectra := [spectrum for _, found, _, _ in sources for spectrum in found]) > MOST_SPECTRA:
        raise InputError(f"there are more labelled spectra than the limit of {MOST_SPECTRA:,}")
    return by_rock(spectra)


def _require_training_libraries() -> None:
    modules = "keras", "jax", "joblib", "tensorflow"
    if missing := [module for module in modules if importlib.util.find_spec(module) is None]:
        raise HandlensError(f"training needs {', '.join(missing)}: run pip install '.[train]' in the checkout")


def _say_device() -> str:
    from handlens_training.networks.learner import device_name

    _say(f"Training on the {device_name()}")
    return device_name()


def _say(line: str) -> None:
    click.echo(line, err=True)
