"""Where a store is, unless one is named."""

from pathlib import Path

STORE_NAME = "scans.sqlite"
DATA_FOLDER = Path("/var/lib/handlens")  # a handheld's
