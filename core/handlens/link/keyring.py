"""The handhelds that this computer has paired with."""

from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from handlens.link.private_files import read_record, write_record


@dataclass(frozen=True)
class Paired:
    """A pairing with one handheld.

    `fingerprint` is the SHA-256 of the handheld's certificate, and is what identifies it.
    """

    name: str
    address: str
    fingerprint: str
    token: str = field(repr=False)


class Keyring:
    """A folder with one file for each handheld, readable by its owner alone."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def handhelds(self) -> list[Paired]:
        names = [part.name for part in fields(Paired)]
        found = (Paired(*read_record(path, *names)) for path in self.folder.glob("*.handheld"))
        return sorted(found, key=lambda paired: paired.name)

    def save(self, paired: Paired) -> None:
        write_record(self._path(paired), asdict(paired))

    def forget(self, paired: Paired) -> None:
        self._path(paired).unlink(missing_ok=True)

    def _path(self, paired: Paired) -> Path:
        return self.folder / f"{paired.fingerprint}.handheld"
