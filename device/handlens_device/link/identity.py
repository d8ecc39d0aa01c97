"""The handheld's own certificate, made at its first start."""

import ssl
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from handlens.errors import HandlensError, InputError
from handlens.link.codes import mark_of
from handlens.link.private_files import write_private
from handlens.link.protocol import fingerprint_of
from handlens.store.owner import BOARD_SERIAL, board_serial


@dataclass(frozen=True)
class Identity:
    name: str
    fingerprint: str
    tls: ssl.SSLContext


def secrets_folder(data_folder: Path, serial_file: Path = BOARD_SERIAL) -> Path:
    """The folder of this Raspberry Pi's own keys, so that a cloned memory card makes a second handheld, not a twin."""
    return data_folder / f"link-{board_serial(serial_file)}".rstrip("-")


def load_identity(folder: Path) -> Identity:
    path = folder / "identity.pem"
    if not path.exists():
        # In a process of its own, or the library's 15 MB would stay in the firmware's memory all day.
        made = subprocess.run(
            [sys.executable, "-P", "-m", f"{__package__}.certificate"], capture_output=True, check=False
        )
        if made.returncode:
            raise HandlensError(f"no certificate could be made: {made.stderr.decode(errors='replace')[-200:].strip()}")
        write_private(path, made.stdout)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.minimum_version = ssl.TLSVersion.TLSv1_3
    try:
        tls.load_cert_chain(path)
        certificate = "".join(path.read_text("ascii").partition(ssl.PEM_FOOTER)[:2])
        fingerprint = fingerprint_of(ssl.PEM_cert_to_DER_cert(certificate))
    except (ssl.SSLError, ValueError) as error:
        raise InputError(f"{path} is damaged: delete it, and pair again") from error
    return Identity(f"Handlens-{mark_of(fingerprint)[:4]}", fingerprint, tls)
