"""What is being typed about a scan or a domain, kept in the store so that it outlasts the app or the battery."""

from typing import NamedTuple

from kivy.clock import Clock

from handlens.store.scans import ScanStore
from handlens_companion.work.worker import Worker

_SAVED_AS = "draft 1"  # the number is the format's version
_SAVE_EVERY_S = 1.0


class ScanDraft(NamedTuple):
    scan_id: str
    note_seen: str  # the scan's note when the typing began, which a sync may change
    typed: dict[str, str]  # by the name of the field


class DomainDraft(NamedTuple):
    hole: str
    simulated: bool
    middle_m: float
    typed: str


Draft = ScanDraft | DomainDraft
_KINDS: dict[str, type[Draft]] = {"ScanDraft": ScanDraft, "DomainDraft": DomainDraft}


class Drafts:
    """Saves the one draft that is being typed, about once a second."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._newest: Draft | None = None
        self._saved: Draft | None = None
        self._save_later = Clock.create_trigger(self.save, _SAVE_EVERY_S)

    def recall(self, store: ScanStore) -> Draft | None:
        """Read the draft that was left when the app last closed."""
        saved = store.recall(_SAVED_AS)
        self._newest = self._saved = saved and _KINDS[saved["kind"]](**saved["fields"])
        return self._saved

    def keep(self, draft: Draft | None) -> None:
        self._newest = draft
        self._save_later()

    def drop(self) -> None:
        self._newest = None
        self.save()

    def save(self, *_: object) -> None:
        if (draft := self._newest) != self._saved:
            self._saved = draft
            saved = draft and {"kind": type(draft).__name__, "fields": draft._asdict()}
            self._worker.run(lambda store: store.remember(_SAVED_AS, saved))
