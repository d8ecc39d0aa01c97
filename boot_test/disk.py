"""The machine's card, and USB sticks."""

import shutil
import subprocess
import uuid
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).parent
BUILD = HERE.parent / "build" / "boot"
# These have no bearing on the handheld, and would double the time of each boot.
_MASKED = """
    system/{getty@,serial-getty@,modprobe@,kmod-static-nodes}.service system/systemd-tmpfiles-clean.timer
    system/systemd-{binfmt,hwdb-update,journal-flush,logind,modules-load,random-seed,sysctl,update-utmp}.service
    system/systemd-{tmpfiles-setup-dev,user-sessions}.service system/{dev-hugepages,dev-mqueue}.mount
    system/sys-kernel-{config,debug,tracing}.mount
    system-generators/systemd-{cryptsetup,debug,getty,gpt-auto,hibernate-resume,integritysetup}-generator
    system-generators/systemd-{rc-local,run,system-update,sysv,veritysetup}-generator
"""
_MASK = f"mkdir -p system-generators; for name in {' '.join(_MASKED.split())}; do ln -sf /dev/null $name; done"


def _run(*command):
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def make_card(card):
    """Write a card with the system on it, and without Handlens."""
    with TemporaryDirectory(dir=BUILD) as folder:
        root = Path(folder, "root")
        _run("cp", "--archive", "--link", BUILD / "system", root)
        _run("cp", "--archive", "--link", BUILD / "kernel/lib/modules", root / "usr/lib")
        shutil.copytree(HERE / "guest", root, dirs_exist_ok=True)
        (root / "etc/machine-id").write_text(f"{uuid.uuid4().hex}\n")
        subprocess.run(["bash", "-ec", _MASK], cwd=root / "etc/systemd", check=True)
        card.unlink(missing_ok=True)
        _run("mke2fs", "-q", "-t", "ext4", "-E", "lazy_itable_init=0", "-d", root, card, "3G")


def make_stick(stick, *files):
    """Write a FAT stick with these files at its top."""
    stick.unlink(missing_ok=True)
    _run("mkfs.vfat", "-C", "-n", "FIELD", stick, "65536")
    _run("mcopy", "-i", stick, *files, "::")


def copy_from_stick(stick, pattern, folder):
    _run("mcopy", "-i", stick, f"::{pattern}", folder)
