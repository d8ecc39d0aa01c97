"""The report's section on quality control."""

from collections import Counter
from collections.abc import Iterator
from math import isnan

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from handlens.campaign.quality import charts, wording
from handlens.campaign.quality.duplicates import FEW_PAIRS, Agreement, agreements
from handlens.campaign.quality.findings import Findings
from handlens.campaign.quality.standards import MOST_DEPTH_CHANGE, MOST_SHIFT_NM, Outcome

_CHARTED_INDICES, _MOST_ROWS = 3, 25


def render(findings: Findings) -> Markup:
    loader = PackageLoader(__package__, ".")
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    counts = agreements(findings.pairs)
    return Markup(
        pages.get_template("section.html").render(
            findings=findings,
            wording=wording,
            agreements=counts,
            kinds=[kind for kind in Agreement if any(found[kind] for found in counts.values())],
            few_pairs=FEW_PAIRS,
            duplicates_chart=_duplicates_chart(findings),
            drift_charts=dict(_drift_charts(findings)),
            failed_standards=[one for one in findings.standards if one.outcome is Outcome.FAILED],
            failed_checks=[one for one in findings.drifts if one.outcome is Outcome.FAILED],
            not_judged=Counter(one.reason for one in findings.standards if one.outcome is Outcome.NOT_JUDGED),
            limits=f"{MOST_SHIFT_NM:g} nm and {MOST_DEPTH_CHANGE:.0%}",
            levelling_notes=list(wording.levelling_notes(findings)),
            most_rows=_MOST_ROWS,
        )
    )


def _duplicates_chart(findings: Findings) -> str | None:
    """The chart of the indices that the most pairs give, without the water band's, which says least of the rock."""
    pairs = Counter[str]()
    for one in findings.precisions:
        pairs[one.name] += one.pairs
    names = sorted(pairs, key=lambda name: (name.startswith("1900"), -pairs[name], not name.endswith("W")))
    return charts.duplicates_chart(findings.pairs, names[:_CHARTED_INDICES]) if names else None


def _drift_charts(findings: Findings) -> Iterator[tuple[str, str]]:
    measured = [one for one in findings.standards if not isnan(one.shift_nm)]
    names = {one.standard.taken.run.instrument for one in measured} | {
        one.check.run.instrument for one in findings.drifts
    }
    for name in sorted(names):
        standards = [one for one in measured if one.standard.taken.run.instrument == name]
        drifts = [one for one in findings.drifts if one.check.run.instrument == name]
        if len(standards) + len(drifts) > 1:
            yield name, charts.drift_chart(standards, drifts)
