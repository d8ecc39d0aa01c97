"""Stored scans and wavelength checks, a line each."""

from handlens.store.records import Entry, Standing, WavelengthCheck


def stored_minerals(entry: Entry, *, with_confidence: bool = False) -> str:
    """What the newest answer names, or why it names nothing."""
    labels = [
        (mineral.name or f"{mineral.group} group") + (f" {mineral.confidence:.0%}" if with_confidence else "")
        for mineral in entry.model_answer.minerals
    ]
    return ", ".join(labels) or entry.model_answer.status.replace("_", " ")


def describe_entry(entry: Entry) -> str:
    marks = ["SIMULATED"] if entry.simulated else []
    marks += [] if entry.standing is Standing.KEPT else [entry.standing]
    marks += [f"mean of {len(answer.mean_of)}" for answer in entry.answers[-1:] if answer.mean_of]
    marks += [fault.partition(":")[0].lower() for fault in entry.faults]
    marks += [f"confirmed {', '.join(entry.confirmed)}"] if entry.confirmed else []
    marks += [*entry.tags, *(["note"] if entry.note else [])]
    marks += [f"conflict: {field} may be {' or '.join(map(str, rivals))}" for field, rivals in entry.conflicts.items()]
    words = [f"{entry.sequence:6}", _time(entry), f"{entry.place!s:22}", stored_minerals(entry, with_confidence=True)]
    return "  ".join(words + [f"[{mark}]" for mark in marks] + ([str(entry.position)] if entry.position else []))


def describe_check(check: WavelengthCheck) -> str:
    measurement, fit = check.measurement, check.calibration
    temperature = "" if fit.temperature_c is None else f" at {fit.temperature_c:.0f} °C"
    return (
        f"{check.sequence:6}  {_time(check)}  {measurement.instrument.serial_number}  {fit.standard}{temperature}: "
        f"{fit.offset_nm:+z.1f} nm at {fit.pivot_nm:.0f} nm, slope {1000 * fit.slope:+z.1f} nm per 1000 nm, "
        f"good to {fit.uncertainty_nm:.1f} nm{'  [SIMULATED]' if measurement.simulated else ''}"
    )


def _time(record: Entry | WavelengthCheck) -> str:
    local = record.taken_at.astimezone().isoformat(" ", "minutes").replace("+00:00", "Z")
    return f"{local}{' ' if record.time_source else '?'}"
