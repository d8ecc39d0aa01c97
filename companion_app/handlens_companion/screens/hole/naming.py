"""Naming a domain: with one tap on a code, or by typing."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from kivy.metrics import dp
from kivy.uix.gridlayout import GridLayout

from handlens.errors import InputError
from handlens.holes.codes import UnitCode
from handlens.holes.decisions import Decisions
from handlens.holes.describing.domains import Domain
from handlens.holes.intervals import span
from handlens.store.labels import check_name, known_spelling
from handlens.text import folded
from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.controls import Pressable, PushButton
from handlens_companion.widgets.dialogs import HAS_KEYS, Dialog
from handlens_companion.widgets.fields import Field
from handlens_companion.widgets.layout import Row, remark
from handlens_companion.widgets.lists import two_lines
from handlens_companion.widgets.paint import Area
from handlens_companion.work.drafts import DomainDraft, Drafts
from handlens_companion.work.holes import Sheet

Change = Callable[[Decisions], Decisions]
_WITHOUT_A_LIST = ("Soil", "Saprolite", "Saprock", "Fresh rock", "Argillic", "Phyllic", "Propylitic", "Vein")
_MOST_BUTTONS, _BUTTON_DP = 60, 200


def likely_names(sheet: Sheet, domain: Domain) -> list[UnitCode]:
    """The names to offer: the one that its unit suggests, those in use here and alongside, and the rest of the list."""
    unit, listed = sheet.unit_of(domain)[0], {code.code: code for code in sheet.codes}
    sheets = filter(None, (sheet, sheet.neighbour))
    used = Counter(named.name for one in sheets for named in one.choices.decisions.names)
    suggested = [unit.name] if unit and unit.name in used else []
    names = dict.fromkeys([*suggested, *dict(used.most_common()), *(listed or _WITHOUT_A_LIST)])
    return [listed.get(name, UnitCode(name)) for name in names]


def naming(sheet: Sheet, domain: Domain, name: str) -> Change:
    """The change that gives a domain a name, or none, and with a name accepts its top and base."""
    assert sheet.log
    depths_m = domain.from_m, domain.to_m
    if name:
        check_name(name, "a domain's name")
    edges = [contact for contact in sheet.log.contacts if name and contact.depth_m in depths_m]
    spelling = known_spelling(name, [code.code for code in sheet.codes])
    return lambda decisions: decisions.name(*depths_m, spelling).accept(*edges)


class CodeButton(Pressable):
    """A code with its colour and meaning."""

    def __init__(self, code: UnitCode, action: Callable[[], object], suggested: bool) -> None:
        super().__init__(code.code, action, height=dp(54))
        self._code, self._suggested = code, suggested

    def paint(self) -> None:
        area, code, y = self.area, self._code, self.area.centre[1]
        ground = theme.GRID if self.state == "down" else theme.TINT if self._suggested else theme.WHITE
        paint.panel(area, ground, theme.ACCENT if self._suggested else theme.OUTLINE, border_dp=1 + self._suggested)
        if code.colour:
            paint.panel(Area(area.x + dp(9), y - dp(16), dp(14), dp(32)), code.colour, theme.INK, 4)
        detail = " · ".join(filter(None, ["Suggested" * self._suggested, code.description]))
        two_lines(area, area.x + dp(31 if code.colour else 12), area.right - dp(6), code.code, detail)


class NamingDialog(Dialog):
    """A tap on a code names the domain. Typing narrows the codes, and Save takes what was typed."""

    def __init__(
        self, sheet: Sheet, domain: Domain, drafts: Drafts, give: Callable[[str], object], load: Callable[[], object]
    ) -> None:
        assert sheet.log
        unit = sheet.unit_of(domain)[0]
        self._codes, self._give, self._suggested = likely_names(sheet, domain), give, unit.name if unit else ""
        self.name = Field("Domain name", domain.name, hint="Tap a code below, or type a name")
        self._grid = GridLayout(cols=2, spacing=dp(6), size_hint_y=None)
        self._grid.bind(minimum_height=self._grid.setter("height"), width=self._fit_columns)
        self._more = remark("")
        load_list = not sheet.codes and PushButton("Load a code list", partial(self._leave_for, load), "tag")
        super().__init__(
            f"Name {span(domain.from_m, domain.to_m, sheet.log.decimals)}",
            self.name,
            self._grid,
            Row(self._more, load_list),
            confirm=("Save", lambda _: self._choose(self.name.value)),
            focus=HAS_KEYS,
            width_dp=720,
        )

        def keep(*_: object) -> None:
            middle_m = (domain.from_m + domain.to_m) / 2
            drafts.keep(DomainDraft(*sheet.key, middle_m, self.name.input.text) if self.name.changed else None)

        self.bind(on_dismiss=lambda _: drafts.drop())
        self.name.input.bind(text=keep)
        self.name.input.bind(text=self._narrow)
        self._narrow()

    def _fit_columns(self, _: object, width: float) -> None:
        self._grid.cols = max(2, int(width / dp(_BUTTON_DP)))

    def _narrow(self, *_: object) -> None:
        words = folded(self.name.value) if self.name.changed else ""
        found = [code for code in self._codes if words in folded(f"{code.code} {code.description}")]
        self._grid.clear_widgets()
        for code in sorted(found, key=lambda code: not folded(code.code).startswith(words))[:_MOST_BUTTONS]:
            self._grid.add_widget(CodeButton(code, partial(self._choose, code.code), code.code == self._suggested))
        more = f"Type to find the other {len(found) - _MOST_BUTTONS:,}. " if len(found) > _MOST_BUTTONS else ""
        self._more.text = f"{more}Naming a domain accepts the contacts at its top and base."

    def _choose(self, name: str) -> None:
        try:
            self._give(name)
        except InputError as error:
            self.fail(error)
        else:
            self.close()

    def _leave_for(self, action: Callable[[], object]) -> None:
        self.close()
        action()
