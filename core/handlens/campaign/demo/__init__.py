"""A small simulated campaign, on which to try `handlens campaign`. No rock in it is real."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from handlens.campaign.demo import tables
from handlens.campaign.demo.scanning import write_store
from handlens.campaign.demo.site import GRID
from handlens.files import check_output
from handlens.store.paths import STORE_NAME

_SEED = 0


@dataclass(frozen=True)
class DemoFiles:
    """The simulated campaign's files. `grid` is that of the collars."""

    store: Path
    collars: Path
    surveys: Path
    assays: Path
    geology: Path
    codes: Path
    grid: str


def demo_files(folder: Path) -> DemoFiles:
    paths = {name: folder / f"{name}.csv" for name in ("collars", "surveys", "assays", "geology", "codes")}
    return DemoFiles(store=folder / STORE_NAME, grid=GRID, **paths)


def write_demo(folder: Path) -> DemoFiles:
    """Write a scan store and the tables that go with it, the same each time. No file is replaced."""
    files = demo_files(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for path in (files.store, files.collars, files.surveys, files.assays, files.geology, files.codes):
        check_output(path, overwrite=False)
    random = np.random.default_rng(_SEED)
    write_store(files.store, random)
    tables.write_table(files.collars, tables.collars())
    tables.write_table(files.surveys, tables.surveys())
    tables.write_table(files.assays, tables.assays(random))
    tables.write_table(files.geology, tables.geology())
    tables.write_table(files.codes, tables.CODES)
    return files
