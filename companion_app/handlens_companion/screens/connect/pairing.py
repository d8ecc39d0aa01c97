"""The dialog that takes a handheld's code, and pairs with it."""

import platform
from collections.abc import Callable
from functools import partial

from handlens.link.codes import Code
from handlens.link.keyring import Paired
from handlens.link.pairing import address_showing, pair
from handlens_companion.services import Services
from handlens_companion.widgets import theme
from handlens_companion.widgets.dialogs import Dialog
from handlens_companion.widgets.fields import Field
from handlens_companion.widgets.layout import remark


def ask_for_code(services: Services, known_address: str, then: Callable[[Paired], object]) -> None:
    """Open the dialog that pairs with a handheld. The pairing is in the keyring when `then` is called."""
    code = Field("Code", hint="XXXX XXXX XXXX XXXX XXXX", size_dp=theme.HUGE, font_name="RobotoMono-Regular")
    address = Field("Address", known_address, hint="Optional. It is shown under the code.")

    def confirm(dialog: Dialog) -> None:
        typed, where = str(Code.parse(code.value)), address.value

        def work(_: object) -> Paired:
            name = f"Tablet {platform.node()}".strip()[:32]
            paired = pair(where or address_showing(typed, services.interface), typed, name)
            services.link.keyring.save(paired)
            return paired

        def done(paired: Paired) -> None:
            dialog.close()
            then(paired)

        dialog.wait()
        services.network.run(work, done, dialog.fail)

    code.input.bind(text=lambda *_: services.post(partial(_group_in_fours, code)))
    words = remark("In the handheld's menu, choose Link and models, then Pair.")
    parts = words, code.labelled(), address.labelled()
    Dialog("Pair a handheld", *parts, confirm=("Pair", confirm))


def _group_in_fours(code: Field) -> None:
    """Space the code as the handheld does, but only while typing at the end, where the cursor cannot jump."""
    letters = "".join(filter(str.isalnum, code.input.text)).upper()
    grouped = " ".join(letters[start : start + 4] for start in range(0, len(letters), 4))
    if grouped != code.input.text and code.input.cursor_index() >= len(code.input.text):
        code.input.text = grouped
