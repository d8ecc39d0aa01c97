"""`handlens demo`."""

from pathlib import Path

import click

from handlens.cli.store_options import store_to_write


@click.command()
@click.option(
    "--driver",
    default="optosky",
    show_default=True,
    metavar="NAME",
    help="The spectrometer to simulate: optosky, nirone, asd, neospectra or nirquest.",
)
@click.option(
    "--library", type=Path, metavar="ZIP", help="Scan real spectra from USGS's ASCIIdata_splib07a.zip instead."
)
@click.option("--model", metavar="NAME_OR_PATH", help="A shipped model or a bundle file, in place of the default.")
@click.option("--store", type=Path, metavar="PATH", help="Keep the scans in this store or folder, marked as simulated.")
def demo(driver: str, library: Path | None, model: str | None, store: Path | None) -> None:
    """Take references and scan rocks on a simulated handheld."""
    from handlens_device.demo import run_demo

    run_demo(driver, library, model, store and store_to_write(store), click.echo)
