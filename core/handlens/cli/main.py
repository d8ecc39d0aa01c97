"""The `handlens` command."""

import os

import click

from handlens.cli.lazy_group import LazyGroup

# Before numpy loads. Our matrices are small, and on a busy computer waiting for threads takes ten times the work.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

_HOMES = {
    "boundaries": "boundaries:boundaries",
    "campaign": "campaign:campaign",
    "convert": "convert:convert",
    "find": "link:find",
    "identify": "identify:identify",
    "indices": "identify:print_indices",
    "pair": "link:pair",
    "remote": "remote:remote",
    "rules": "identify:print_rules",
    "scans": "scans:scans",
    "sync": "link:sync_command",
    "unpair": "link:unpair",
}


@click.group(cls=LazyGroup, homes=_HOMES, plugins="handlens.commands")
@click.version_option(package_name="handlens")
def main() -> None:
    """Name minerals from short-wave infrared spectra."""
