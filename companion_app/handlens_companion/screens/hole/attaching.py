"""The menu that attaches photographs, assays, a geologist's log and a list of codes, and takes them away."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PIL import Image

from handlens.formats.holes.trays import PHOTO_SUFFIXES, cut_tray, data_set_of, read_photo
from handlens.holes.intervals import span
from handlens.store.scans import ScanStore
from handlens_companion.screens.hole.tray_form import Laid, TrayForm
from handlens_companion.services import Services
from handlens_companion.widgets.dialogs import Chooser, Dialog, Option, ask
from handlens_companion.widgets.files import FileChooser
from handlens_companion.widgets.layout import Text
from handlens_companion.wording import drawable, sentence
from handlens_companion.work import photographs, tables
from handlens_companion.work.attachments import AssayTable, Attachment, CodeList, OwnLog, TrayPhoto, Unreadable, View
from handlens_companion.work.holes import Sheet

_KINDS = {OwnLog: "Your log", CodeList: "Code list, for every hole"}


class Attacher:
    """Asks for files and attaches them to one hole. `changed` is called after each."""

    def __init__(self, services: Services, sheet: Sheet, changed: Callable[[], object]) -> None:
        self._services, self._hole, self._changed = services, sheet.hole.name, changed
        self._attached = [one for one in sheet.attachments if not isinstance(one.content, View)]

    def open_menu(self) -> None:
        def of_hole(attach: Callable[[ScanStore, str, Path], str]) -> Callable[[ScanStore, Path], str]:
            return lambda store, file: attach(store, self._hole, file)

        photos = partial(FileChooser, "Tray photographs", partial(self._lay, before=None), PHOTO_SUFFIXES, several=True)
        assays = partial(self._ask_for_table, "Assays", of_hole(tables.attach_assays))
        log = partial(self._ask_for_table, "Your own log", of_hole(tables.attach_log))
        options = [
            Option(photos, "Tray photographs…", "Of core or chips, or a TSG data set's mosaic"),
            Option(assays, "Assays…", "A table with from, to and a column for each element"),
            Option(log, "Your own log…", "A table with from, to and lithology"),
            Option(self.ask_for_codes, "Code list…", "The company's codes and colours, for every hole"),
            *[Option(self._choose_to_remove, "Remove one…", f"{len(self._attached)} attached")] * bool(self._attached),
        ]
        Chooser(f"Attach to {self._hole}", options, lambda action: action())

    def ask_for_codes(self) -> None:
        self._ask_for_table("Code list", tables.load_codes)

    def _ask_for_table(self, title: str, read: Callable[[ScanStore, Path], str]) -> None:
        def chosen(files: list[Path]) -> None:
            self._services.errands.run(lambda store: read(store, files[0]), self._done, partial(_refuse, files[0]))

        FileChooser(title, chosen, tables.TABLE_SUFFIXES)

    def _lay(self, files: list[Path], before: Laid | None) -> None:
        """Attach the first photograph, and then go on to the next."""
        if not files:
            return
        file, rest = files[0], files[1:]

        def read(store: ScanStore) -> Image.Image | None:
            if (data_set := data_set_of(file)) and photographs.attach_mosaic(store, self._hole, data_set):
                return None
            photographs.check_name(store, self._hole, file)
            return read_photo(file)

        def show(photo: Image.Image | None) -> None:
            TrayForm(file, photo, before, partial(attach, photo)) if photo else go_on(before)

        def attach(photo: Image.Image, laid: Laid, dialog: Dialog) -> None:
            def write(store: ScanStore) -> None:
                photographs.attach_photo(store, self._hole, file, cut_tray(laid.turned(photo), laid.layout))

            dialog.wait()
            self._services.errands.run(write, lambda _: go_on(laid, dialog), dialog.fail)

        def go_on(laid: Laid | None, dialog: Dialog | None = None) -> None:
            if dialog:
                dialog.close()
            self._done(f"Attached {drawable(file.name)}")
            self._lay(rest, laid)

        def refused(problem: str) -> None:
            _refuse(file, problem).bind(on_dismiss=lambda _: self._lay(rest, before))

        self._services.errands.run(read, show, refused)

    def _choose_to_remove(self) -> None:
        def remove(one: Attachment) -> None:
            self._services.errands.run(lambda _: one.remove(), lambda _: self._done(f"Removed {drawable(one.source)}"))

        def confirm(one: Attachment) -> None:
            words = f"{drawable(one.source)} itself stays where it is."
            ask("Remove it from this tablet?", words, "Remove", partial(remove, one), "danger")

        Chooser("Remove which?", [Option(one, drawable(one.source), _describe(one)) for one in self._attached], confirm)

    def _done(self, words: str) -> None:
        self._services.messages.say(words)
        self._changed()


def _refuse(file: Path, problem: str) -> Dialog:
    """A passing message would be gone before a line's number could be looked up."""
    words = sentence(problem.replace(str(file), file.name))
    return Dialog("Not attached", Text(drawable(words)), cancel="Close")


def _describe(attachment: Attachment) -> str:
    match attachment.content:
        case TrayPhoto() as photo:
            return f"Photograph of {span(*photo.depths_m, 2)}"
        case AssayTable() as table:
            return f"Assays of {span(*table.depths_m, 2)}"
        case Unreadable(problem):
            return sentence(problem)
        case content:
            return _KINDS[type(content)]
