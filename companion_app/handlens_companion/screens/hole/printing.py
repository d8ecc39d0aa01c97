"""The dialog that saves a hole's log as a PDF to scale."""

from collections.abc import Callable
from pathlib import Path

from handlens.errors import InputError
from handlens.plots.pages import Pages
from handlens_companion.services import Services
from handlens_companion.widgets.dialogs import Chooser, Option
from handlens_companion.wording import counted
from handlens_companion.work import exports
from handlens_companion.work.holes import Sheet

_MOST_SCALES = 5


def ask_for_pdf(services: Services, sheet: Sheet, saved: Callable[[], object] = lambda: None) -> None:
    def write(pages: Pages) -> None:
        services.messages.say("Writing the PDF. You can go on working.")
        services.errands.run(lambda _: exports.write_pdf(sheet, pages, services.export_folder), written)

    def written(path: Path) -> None:
        services.messages.say(f"Saved as {path.name} in {path.parent}")
        saved()

    try:
        choices = exports.page_choices(sheet)[::-1][:_MOST_SCALES]
    except InputError as error:
        services.complain(str(error))
        return
    options = [
        Option(
            one,
            f"1:{one.scale:,}",
            f"{one.page_m:g} m to a page",
            aside=f"{counted(len(one.depths_m), 'page')} of {one.paper}",
        )
        for one in choices
    ]
    Chooser("PDF at which scale?", options, write)
