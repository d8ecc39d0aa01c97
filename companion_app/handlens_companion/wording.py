"""Numbers, times and answers in the words that the screens use."""

import re
from datetime import date, datetime, timedelta

from handlens.identification.answer import Answer
from handlens.identification.findings import Mineral
from handlens.identification.minerals import GROUPS
from handlens.identification.report import describe_scalars, describe_withheld
from handlens.store.records import Entry

_FILE_NAME = re.compile(r"\S+\.[a-z]{2,5}\b")


def sentence(problem: object) -> str:
    """One of the core's messages, with a full stop, and a capital unless it starts with a file's name."""
    words = str(problem).strip()
    return (words if _FILE_NAME.match(words) else capital(words)) + ("" if words.endswith((".", "?")) else ".")


def capital(words: str) -> str:
    return words[:1].upper() + words[1:]


def drawable(path: object) -> str:
    """A path or a message about one, with a question mark for each byte of its name that is no letter."""
    return str(path).encode(errors="replace").decode()


def file_size(size_bytes: int) -> str:
    return f"{size_bytes / 1e6:,.1f} MB" if size_bytes >= 1e6 else f"{max(1, size_bytes / 1e3):.0f} kB"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def day_name(day: date) -> str:
    today = date.today()
    usual = f"{day.day} {day:%b}" if day.year == today.year else f"{day.day} {day:%b %Y}"
    return {today: "Today", today - timedelta(1): "Yesterday"}.get(day, usual)


def moment(time: datetime) -> str:
    local = time.astimezone()
    return f"{day_name(local.date())} {local:%H:%M}"


def taken(entry: Entry) -> str:
    return moment(entry.taken_at) if entry.time_source else "No clock"


def marked_place(entry: Entry) -> str:
    """A scan's place, after "Simulated" if it is. The mark is first, because it is the end that gets cut off."""
    return f"Simulated {entry.place}" if entry.simulated else str(entry.place)


def mineral_title(name: str) -> str:
    return capital(f"{name} group" if name in GROUPS else name)


def mineral_name(mineral: Mineral) -> str:
    return mineral.name or f"{mineral.group} group"


def minerals_line(found: Answer) -> str:
    if found.status == "unanswered":
        return "Not identified yet"
    return ", ".join(map(mineral_name, found.minerals)) or f"No answer: {found.status.replace('_', ' ')}"


def index_lines(found: Answer) -> list[tuple[str, str]]:
    lines = describe_scalars(found.scalars, found.scalar_errors, found.composition)
    return [(title, value.replace(", ", "\n")) for title, value in lines]


def withheld_lines(found: Answer) -> list[str]:
    return [f"Withheld: {phrase}." for phrase in describe_withheld(found.scalars_withheld)]


def index_value(name: str, value: float) -> str:
    return f"{value:.0f} nm" if name.endswith("W") else f"{value:.2f}"
