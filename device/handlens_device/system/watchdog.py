"""Telling systemd that the firmware is alive. It restarts one that goes quiet."""

import os
import socket
from contextlib import suppress

# The service turns the computer off when the firmware exits with this, so the firmware needs no right to do so.
POWER_OFF_STATUS = 80


def notify(state: str) -> None:
    """Send READY=1, WATCHDOG=1 or STOPPING=1. Outside a service nobody listens, and nothing is sent."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        # A message that is missed is not worth a scan.
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
            sender.sendto(state.encode(), socket.MSG_DONTWAIT, "\0" + address[1:] if address[0] == "@" else address)


def heartbeat() -> None:
    """Say that the firmware is alive, which also gives a long start more time."""
    notify("WATCHDOG=1\nEXTEND_TIMEOUT_USEC=90000000")
