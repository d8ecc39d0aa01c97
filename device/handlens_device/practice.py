"""The process behind `handlens.link.practice`: a simulated handheld on loopback, which starts with its pairing screen.

It prints one line of JSON, with `address` and `code` or with `error`, and runs until its input ends.
"""

import json
import sys
from collections.abc import Generator
from pathlib import Path

from handlens.errors import HandlensError, describe_error
from handlens.link.protocol import LOOPBACK
from handlens_device.handheld import Handheld
from handlens_device.link.service import PAIR
from handlens_device.rehearsal import rehearse
from handlens_device.screen.view import Notice, PairingCode
from handlens_device.settings.sections import LinkSettings, Settings, Storage


def _report(**fields: str) -> None:
    print(json.dumps(fields), flush=True)


def _open_pairing(handheld: Handheld) -> None:
    items = handheld.link_items()
    # A link that could not start has one item, which says why.
    outcome = items.get(PAIR, next(iter(items.values())))()
    if isinstance(outcome, Notice):
        _report(error=outcome.text)
    elif isinstance(outcome, Generator) and (view := handheld.open_dialogue(outcome)):
        assert isinstance(view.body, PairingCode)
        _report(address=view.body.address, code=" ".join(view.body.groups))


def main(data_folder: Path) -> None:
    settings = Settings(storage=Storage(data_folder), link=LinkSettings(address=LOOPBACK, port=0))
    try:
        rehearse(settings, lambda line: None, on_start=_open_pairing)
    except (HandlensError, OSError) as error:
        _report(error=describe_error(error))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
