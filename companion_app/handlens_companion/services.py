"""What every screen is given to work with: the store's threads, the link, and the bar for messages."""

import uuid
from collections.abc import Callable

from kivy.clock import Clock

from handlens.errors import HandlensError
from handlens.link.client import Client
from handlens.link.keyring import Keyring, Paired
from handlens.link.state import State
from handlens.store.repair import damage_in, repair
from handlens.store.scans import ScanStore
from handlens.store.search import KEPT
from handlens_companion.folders import Folders
from handlens_companion.widgets.messages import Messages
from handlens_companion.wording import sentence
from handlens_companion.work.choices import OpenChoices
from handlens_companion.work.drafts import Drafts
from handlens_companion.work.link import Link
from handlens_companion.work.worker import Worker, explain

_IN_USE = "handheld in use"


class Services:
    """The workers, the link and the state that screens share. It knows no screen.

    Quick reads and edits go to `library`, the maths of holes to `analysis`, long jobs to `errands`, opening files to
    `importing`, and searching and pairing to `network`, so that none waits for another kind. `interface` keeps that
    search to one network.
    """

    def __init__(
        self, folders: Folders, interface: str | None, link_changed: Callable[[], None], received: Callable[[], None]
    ) -> None:
        self.export_folder, self.interface, self.messages = folders.exports, interface, Messages()
        self.workers = [Worker(folders.store, self.post, self.complain, self.mend) for _ in range(5)]
        self.library, self.analysis, self.errands, self.importing, self.network = self.workers
        self._store_path = folders.store
        self.drafts = Drafts(self.library)
        self.link = Link(folders.store, Keyring(folders.keyring), self.post, link_changed, received, self.mend)
        # Set in Scans and in Hole, and followed by Export.
        self.listed = KEPT
        self.hole_in_view: str | None = None
        self.hole_choices = OpenChoices(self.library, self.link.sync_soon, self.complain)

    def post(self, call: Callable[[], object]) -> None:
        """Run a call on the interface's thread, from any thread."""
        Clock.schedule_once(lambda _: self.workers and call())

    def complain(self, problem: str) -> None:
        self.messages.say(sentence(problem), problem=True)

    def mend(self) -> bool:
        """Repair the store if it is damaged, and say whether it is now sound. The screen waits meanwhile."""
        for worker in self.workers:
            worker.release()
        try:
            if damage_in(self._store_path):
                self.complain(f"this tablet's store was damaged. {repair(self._store_path, str(uuid.uuid4()))}"[:-1])
                self.link.sync_soon()
        except (HandlensError, OSError) as error:
            self.complain(explain(error))
            return False
        return True

    def command(self, call: Callable[[Client], State]) -> None:
        """Send the handheld a command whose result shows in its state."""
        self.link.command(call, lambda _: None, self.complain)

    def use(self, paired: Paired | None) -> None:
        """Connect to this handheld, now and at the next start."""
        self.link.use(paired)
        self.library.run(lambda store: store.remember(_IN_USE, paired and paired.fingerprint))

    def last_used(self, store: ScanStore) -> Paired | None:
        in_use = store.recall(_IN_USE)
        return min(self.link.keyring.handhelds(), key=lambda paired: paired.fingerprint != in_use, default=None)

    def close(self) -> None:
        self.link.close()
        while self.workers:
            self.workers.pop().close()
