"""The dialog that names a domain."""

from collections.abc import Callable
from functools import partial

from handlens.holes.decisions import Decisions
from handlens.holes.describing.domains import Domain
from handlens.holes.intervals import span
from handlens.store.labels import check_name
from handlens_companion.widgets import theme
from handlens_companion.widgets.controls import PushButton
from handlens_companion.widgets.dialogs import Dialog
from handlens_companion.widgets.fields import Field
from handlens_companion.widgets.layout import Flow, remark
from handlens_companion.work.drafts import DomainDraft, Drafts
from handlens_companion.work.holes import Sheet

Change = Callable[[Decisions], Decisions]
_SUGGESTED_NAMES = ("Soil", "Saprolite", "Saprock", "Fresh rock", "Argillic", "Phyllic", "Propylitic", "Vein")


def ask_for_name(
    sheet: Sheet, domain: Domain, drafts: Drafts, decide: Callable[[Change], object], typed: str | None
) -> None:
    """Open the dialog that names a domain. `typed` is what was in its field when the app was closed."""
    assert sheet.log
    decisions, depths_m = sheet.choices.decisions, (domain.from_m, domain.to_m)
    name = Field("Domain name", decisions.name_of(*depths_m))
    edges = [contact for contact in sheet.log.contacts if contact.depth_m in depths_m]
    usual = dict.fromkeys([*(named.name for named in decisions.names), *_SUGGESTED_NAMES])
    offers = [PushButton(one, partial(setattr, name.input, "text", one), size_dp=theme.BODY - 1) for one in usual]

    def keep(*_: object) -> None:
        drafts.keep(DomainDraft(*sheet.key, sum(depths_m) / 2, name.input.text) if name.changed else None)

    def confirm(dialog: Dialog) -> None:
        if name.value:
            check_name(name.value, "a domain's name")
        decide(lambda d: d.name(*depths_m, name.value).accept(*edges if name.value else ()))
        dialog.close()

    parts = name, Flow(*offers, gap=6), remark("Naming a domain accepts the contacts at its top and base.")
    dialog = Dialog(f"Name {span(*depths_m, sheet.log.decimals)}", *parts, confirm=("Save", confirm), enter_in=[name])
    dialog.bind(on_dismiss=lambda _: drafts.drop())
    name.input.bind(text=keep)
    if typed is not None:
        name.input.text = typed
