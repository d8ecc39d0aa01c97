"""What the labels of a table say: which cells are bands, and what quantity the values are."""

import re
from collections.abc import Iterable

import numpy as np

from handlens.formats.delimited import Row, is_number
from handlens.formats.deviations import names_a_deviation
from handlens.formats.raw import Quantity
from handlens.formats.units import is_ordered

FEWEST_BANDS_IN_A_ROW = 8
_PER_CM = r"(?:cm\^?[-\u2212]1|cm⁻¹|1/cm)"
_WAVENUMBER = re.compile(rf"wave\W?_?number|wellenzahl|nombre d.onde|n[úu]mero de onda|{_PER_CM}", re.I)
_AXIS = re.compile(
    rf"\W*(?:x_axis:)?(?:wave\W?_?(?:length|number)|wellenl[äa]e?nge|longueur d.onde|longitud de onda|{_PER_CM}\W*$|"
    r"(?:wvl|wl|wave|wav|lambda|λ|nm|[uµμ]m|nanomet\w+|microns?|micromet\w+)[\W_]*(?:nm|[uµμ]m)?(?:\.\d+)?\W*$|"
    r"(?:band\W?_?)?cent(?:er|re)[\W_]*(?:nm|[uµμ]m)\W*$|.{1,40}[ _.]wavelengths?[\W_]*(?:nm|[uµμ]m)?\W*$)",
    re.I,
)
_BAND = re.compile(
    r"\s*(?:band ?\d+ ?\()?"
    r"([a-z_]{0,4}?|(?:wave[a-z]*|wvl|wl|band|nm|refl?[a-z]*|abs[a-z]*|rad[a-z]*|spc|spectra|scan_[a-z]+)[ ._]?)"
    rf"(\d+(?: \d{{3}})?(?:[.,]\d+)?(?:e[-+]?\d+)?)[ _]?([(\[]?(?:nm|[uµμ]m|{_PER_CM})[)\]]?|ref|abs)?\s*",
    re.I,
)
_Y_SETTING = r"(?:mode|units?|axis|ordinate|type)\W+"  # as in a title "Data mode: Abs"
_QUANTITIES = {
    Quantity.LOG_RECIPROCAL: re.compile(r"log(?:10)? ?\(? ?1 ?/ ?r|-log(?:10)?\W*refl", re.I),
    Quantity.ABSORBANCE: re.compile(
        r"absor[bv][aâe]n[czt]|\bextin[ck]tion|吸光度|(?:^|[_.])abs[._]?$|^abs ?[(\[]|^a ?[(\[]a\.?u\b|"
        rf"{_Y_SETTING}abs\W*$",
        re.I,
    ),
    Quantity.SIGNAL: re.compile(
        r"radiance|(?:\b|_)(?:counts|DN|PSD)\b(?![-_ ]?\d)|\b(?:ir)?rad\.|\.(?:rad|irr)$|^rad_?$|^count$|"
        r"(?:sample|reference) signal|w ?/ ?\(?c?m\^?[2²]",
        re.I,
    ),
    Quantity.OTHER: re.compile(
        r"transmi(?:tt?[aâ]n[cz]|ss?i[oó]n)|emissivity|kubelka|^k-m$|(?:^|\W)% ?t$|^f\(r\)$|\.dv[12]$", re.I
    ),
}
_QUANTITY_IN_A_TITLE = re.compile(
    rf"absorb[aâ]n[cz]|radiance|transmitt?[aâ]nc|emissivity|raw counts|log ?\(1/r|{_Y_SETTING}(?:abs|% ?t)\W*$", re.I
)
_ANGSTROMS = re.compile(r"[(\[_ ](?:å|[aå]ngstr[oö]ms?)\W*$", re.I)
_NO_SPECTRUM = re.compile(
    r"\W*(?:(?:refl\w*\W*_?)?(?:st(?:andar)?d?\W*_?(?:dev\w*|err\w*)|err(?:or|ors)?|uncertainty)|"
    r"fwhm|band\W?_?(?:width|no|number)?|chan(?:nel)?(?:\W?_?(?:no|number))?|pixel|index)(?:\W*_?(?:nm|[uµ]m))?\W*",
    re.I,
)
_REFLECTANCE = re.compile(r"reflect|\brefl?\b ?[(\[]?%|tgt\./ref", re.I)
_PERCENT = re.compile(r"\(%\)|\[%\]|^\s*%$|refl.*%|%\s*r(?:efl|$)|percent", re.I)
_GUARD = re.compile(r"^'(?=\s*[-=+@])|(?<=;)'(?=[-=+@])")
_ONLY_A_QUANTITY = re.compile(
    r"(?:y_axis:|[\W_]|refl(?:ect(?:ance)?)?|absorbance|log(?:10)?\W*1/r|or transmittance|percent|fraction|values?|"
    r"(?:sample|target)(?=\W+\w{2}|$)|signal|unitless|counts|norm\. dn|rad\.|au|[ry]\b)*",
    re.I,
)
_LABEL_OF_A_SAMPLE = re.compile(r"\W*(?:depth|from|hole|sample|id\b|name)", re.I)
# "variable" is what pandas and R call the names of the columns that they have stacked.
_ID_LABEL = re.compile(
    r"[\s#]*(sample|spectrum|scan|file|specimen|variable|muestra|amostra|[ée]chantillon|campione)?[ _.]?"
    r"(id|name|nombre|nome?|no\.?|number|#|file|label)?[\s:]*",
    re.I,
)
_YEARS = range(1950, 2100)
_STRAYS_AT_AN_END = 4


def names_an_axis(cell: str) -> bool:
    return _AXIS.match(cell[:200]) is not None


def names_an_id(label: str) -> bool:
    """Whether a label heads the spectra's names."""
    return bool(label.strip() and _ID_LABEL.fullmatch(label[:60]))


def axis_kind(labels: Iterable[str]) -> str | None:
    said = [label.strip() for label in labels]
    if any(map(_WAVENUMBER.search, said)):
        return "wavenumber"
    if any(map(_ANGSTROMS.search, said)):
        return "angstrom"
    return "wavelength" if any(names_an_axis(label) or re.search(r"[nuµμ]m\W*$", label) for label in said) else None


def names_no_spectrum(label: str) -> bool:
    """Whether a label names a deviation, or a property of the bands such as their width."""
    return _NO_SPECTRUM.fullmatch(label[:60]) is not None


def names_only_a_quantity(label: str) -> bool:
    """Whether a label, such as "Reflectance (%)" or "value", names a quantity and no one spectrum."""
    return _ONLY_A_QUANTITY.fullmatch(label[:100]) is not None


def names_a_total(label: str) -> bool:
    return re.fullmatch(r"(?:grand |sub.?)?totals?|sum", label.strip(" :").lower()) is not None


def names_a_summary(label: str) -> bool:
    return names_a_total(label) or label.strip(" :").lower() in ("mean", "average")


def names_reflectance(label: str) -> bool:
    return _REFLECTANCE.search(label) is not None


def names_percent(label: str) -> bool:
    return _PERCENT.search(label[:200]) is not None


def quantity_of(label: str) -> Quantity:
    """The quantity that a label names: reflectance, unless it names something else and not reflectance too."""
    found = next((kind for kind, pattern in _QUANTITIES.items() if pattern.search(label.strip())), Quantity.REFLECTANCE)
    return Quantity.REFLECTANCE if found is not Quantity.LOG_RECIPROCAL and names_reflectance(label) else found


def first_quantity(labels: Iterable[str]) -> tuple[Quantity, str]:
    """The first quantity other than reflectance that a label names, with the words for a refusal."""
    for label in labels:
        if (quantity := quantity_of(label)) is not Quantity.REFLECTANCE:
            return quantity, f"the values are labelled {label.strip()[:40]!r}"
    return Quantity.REFLECTANCE, ""


def title_labels(rows: Iterable[Row]) -> list[str]:
    """The titles that say what the values are. A short word such as DN may be anything there, so it does not count."""
    titles = [" ".join(row.cells[:3]) for row in rows]
    if any(names_reflectance(title) and quantity_of(title) is Quantity.REFLECTANCE for title in titles):
        return []
    return [title for title in titles if _QUANTITY_IN_A_TITLE.search(title)]


def as_name(cell: str) -> str:
    """A cell's text, without the apostrophe that kept a spreadsheet from running it."""
    name = cell.strip()
    return _GUARD.sub("", name) if "'" in name else name


def band_columns(cells: list[str]) -> dict[int, float]:
    """Map column to band if this row is a header of bands, such as "id,1000,1002" or "X1000,X1002"."""
    if len(cells) < FEWEST_BANDS_IN_A_ROW:
        return {}
    matches = [(column, match) for column, cell in enumerate(cells) if (match := _BAND.fullmatch(cell))]
    matches = [(column, match) for column, match in matches if not (match[1] and names_a_deviation(match[1]))]
    if len(matches) < FEWEST_BANDS_IN_A_ROW:
        return {}
    usual = matches[len(matches) // 2][1][1]  # "W2200" among plain numbers is an index, not a band
    spelled = ((column, match[2]) for column, match in matches if match[1] == usual)
    bands = _without_strays([(column, float(band.replace(",", ".").replace(" ", ""))) for column, band in spelled])
    if len(bands) < FEWEST_BANDS_IN_A_ROW:
        return {}
    values = np.array([band for _, band in bands])
    if values.min() < 30 and values.max() >= 200 and all(_is_grouped(cells[c]) for c, band in bands if band < 30):
        values = np.where(values < 30, np.round(values * 1000, 6), values)
    low, high = values.min(), values.max()
    # Sample numbers also ascend, so the range must be one that a spectrometer has.
    nanometres = low >= 200 and 1.1 * low < high <= 30_000
    # Without a label at one end, a row of reflectances could pass for micrometres.
    labelled = not is_number(cells[0]) or any(map(_LABEL_OF_A_SAMPLE.match, cells[bands[-1][0] + 1 :]))
    micrometres = 0.2 <= low < high <= 30 and (values % 1).any() and labelled
    if not (nanometres or micrometres) or not is_ordered(values):
        return {}
    return dict(zip((column for column, _ in bands), values.tolist(), strict=True))


def band_spelling(cell: str) -> list[str]:
    """What stands before and after the number of a band, which may name the quantity and the unit."""
    match = _BAND.fullmatch(cell)
    return [part for part in (match[1], match[3]) if part] if match else []


def _is_grouped(cell: str) -> bool:
    return re.fullmatch(r"\D*[1-9]\d?[.,]\d{3}\D*", cell) is not None


def _without_strays(bands: list[tuple[int, float]]) -> list[tuple[int, float]]:
    """Drop columns at either end that are headed with a year, and are far from the band beside them."""
    for _ in range(2):
        for count in range(min(_STRAYS_AT_AN_END, len(bands) - 2), 0, -1):
            ends, (_, first), (_, second) = bands[:count], bands[count], bands[count + 1]
            if all(band.is_integer() and int(band) in _YEARS for _, band in ends):
                step, jump = second - first, first - ends[-1][1]
                if jump * step <= 0 or abs(jump) > 10 * abs(step):
                    bands = bands[count:]
                    break
        bands.reverse()
    return bands
