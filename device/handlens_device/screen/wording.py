"""A result in words, for the display and the terminal alike."""

from handlens.identification.report import describe
from handlens.store.answering import Result

_UNCHECKED = "The wavelengths have not been checked on a standard."


def sentence(message: object) -> str:
    text = str(message)
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?")) else ".")


def cautions(result: Result) -> list[str]:
    """What is wrong with the measurement itself, as opposed to the answer's own warnings."""
    unchecked = [] if result.scan.measurement.calibration else [_UNCHECKED]
    return [*map(sentence, result.scan.faults), *unchecked]


def details(result: Result) -> list[str]:
    scan = result.scan
    lines = [f"Mean of {result.spots} spots"] if result.spots > 1 else []
    lines += describe(result.answer)
    lines += [f"At {scan.position}"] if scan.position else []
    return lines + cautions(result)
