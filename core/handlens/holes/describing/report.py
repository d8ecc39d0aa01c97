"""A logged hole in words, and as the values of one line of JSON."""

from dataclasses import asdict
from typing import Any

from handlens.holes.contacts import PLACED, Contact
from handlens.holes.describing.domains import Change, Domain, HoleLog
from handlens.holes.finding.clustering import Clusters
from handlens.holes.intervals import metres, span
from handlens.identification.report import describe_grades, describe_scalars, describe_withheld

_MOST_SPANS = 20
_ANSWER_FIELDS = (
    "status",
    "minerals",
    "scalars",
    "scalar_errors",
    "scalars_withheld",
    "composition",
    "flags",
    "alteration",
    "grades",
    "grades_withheld",
    "grade_model",
)


def describe_hole(log: HoleLog) -> str:
    hole = log.hole
    title = f"{hole.name} (simulated)" if hole.simulated else hole.name
    count = len(log.contacts)
    found = f"{count or 'no'} contact{'s' if count > 1 else ''}"
    method = " by the paper's method" if log.search.method == "paper" else ""
    return f"{title}: {span(hole.from_m[0], hole.to_m[-1], log.decimals)}, {len(hole):,} samples, {found}{method}"


def describe(log: HoleLog, clusters: Clusters | None = None) -> list[str]:
    lines = [describe_hole(log)]
    for place, domain in enumerate(log.domains):
        if place:
            lines.append(f"    contact at {log.describe_contact(place - 1)}")
            lines.append(f"      {log.changes[place - 1].summary}")
        unsampled = (
            f"; {metres(domain.unsampled_m, log.decimals)} m not sampled"
            if round(domain.unsampled_m, log.decimals)
            else ""
        )
        name = f", {domain.name}" if domain.name else ""
        lines.append(f"  {span(domain.from_m, domain.to_m, log.decimals)}{name}: {domain.description()}{unsampled}")
        if found := domain.answer:
            lines += [f"      {line}" for line in describe_grades(found.estimates)]
            lines += [f"      {title} {words}" for title, words in describe_scalars({}, {}, found.composition)]
            lines += [f"      Withheld: {phrase}" for phrase in describe_withheld(found.scalars_withheld)]
            if alteration := found.alteration:
                caveat = f" ({alteration.caveat})" if alteration.caveat else ""
                lines.append(f"      Suggests {alteration.suggestion} alteration{caveat}")
    if spans := [span(*depths_m, log.table_decimals) for depths_m in log.not_sampled_m]:
        more = f", and {len(spans) - _MOST_SPANS:,} more" if len(spans) > _MOST_SPANS else ""
        lines.append(f"  Not sampled: {', '.join(spans[:_MOST_SPANS])}{more}")
    rescans: dict[str, list[str]] = {}
    for advice in log.advice:
        heading = advice.text if advice.is_fault else "Scan more closely to pin a contact"
        rescans.setdefault(heading[0].upper() + heading[1:], []).append(span(advice.from_m, advice.to_m, log.decimals))
    lines += [f"  {heading}: {', '.join(spans)}" for heading, spans in rescans.items()]
    if clusters:
        lines.append(
            f"  k-means: k is {clusters.k_by_bic} by BIC and {clusters.k_by_elbow} by elbow; with {clusters.k}, "
            f"the cluster changes {(clusters.labels[1:] != clusters.labels[:-1]).sum()} times"
        )
    return lines + [f"  Note: {note}" for note in log.hole.notes]


def to_dict(log: HoleLog, clusters: Clusters | None = None, *, profiles: bool = False) -> dict[str, Any]:
    search = log.search
    values: dict[str, Any] = {
        "id": search.hole.name,
        "boundaries": list(map(_contact_to_dict, log.contacts, log.decisions, log.changes)),
        "domains": [_domain_to_dict(domain) for domain in log.domains],
        "not_sampled": [{"from_m": from_m, "to_m": to_m} for from_m, to_m in log.not_sampled_m],
        "advice": [asdict(advice) for advice in log.advice],
        "method": search.method,
        "samples": len(search.hole),
        "simulated": search.hole.simulated,
        "notes": list(search.hole.notes),
    }
    for item in (*values["boundaries"], *values["domains"], *values["not_sampled"], *values["advice"]):
        item |= {key: round(item[key], log.table_decimals) for key in item if key.endswith("_m") and item[key]}
    if profiles:
        columns = {"depth_m": search.profile_depth_m, **search.profiles}
        values["profiles"] = {name: column.tolist() for name, column in columns.items()}
    if clusters:
        values["k_means"] = {name: v if isinstance(v, int) else v.tolist() for name, v in vars(clusters).items()}
    return values


def _contact_to_dict(contact: Contact, decision: str, change: Change) -> dict[str, Any]:
    unmeasured = dict.fromkeys(["strength", "uncertainty_m"]) if contact.character == PLACED else {}
    bands = [vars(band) for band in change.bands]
    return vars(contact) | unmeasured | {"decision": decision, "change": change.summary, "bands": bands}


def _domain_to_dict(domain: Domain) -> dict[str, Any]:
    values: dict[str, Any] = {
        "from_m": domain.from_m,
        "to_m": domain.to_m,
        "name": domain.name,
        "samples": domain.samples,
        "unsampled_m": domain.unsampled_m,
    }
    if domain.parts:
        values["parts"] = [
            {"share": round(part.share, 2), "minerals": part.answer["minerals"]} for part in domain.parts
        ]
    found = domain.answer.to_dict() if domain.answer else {}
    return values | {key: value for key, value in found.items() if key in _ANSWER_FIELDS}
