"""Where a handheld keeps things. Apart from the sections, which are slow to import."""

from pathlib import Path

PROGRAM = Path("/opt/handlens/bin/handlens")
SETTINGS_FILE = Path("/etc/handlens/handlens.toml")
COMMENTED_DEFAULTS = Path(__file__).with_name("handlens.toml")
USB_FOLDER = Path("/run/media/system")  # where systemd-mount puts a stick
BYTE_LOG_NAME = "bytes.jsonl"
