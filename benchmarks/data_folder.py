"""The folder of public spectra that the scorers, benchmarks and tests read. docs/data.md gives its layout."""

import os
from pathlib import Path

_MAINTAINERS_COPY = Path(__file__).resolve().parents[2] / "shared" / "data"
DATA = Path(os.environ.get("HANDLENS_DATA") or _MAINTAINERS_COPY).expanduser().resolve()


def describe_lack(part: str) -> str:
    return f"the public data lack {part}; set HANDLENS_DATA to a folder that is laid out as docs/data.md says"


def require(part: str) -> Path:
    """The path of a file or folder of the data. If it is absent, the program ends and says so."""
    if not (DATA / part).exists():
        raise SystemExit(describe_lack(part))
    return DATA / part
