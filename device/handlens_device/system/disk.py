"""Whether the data folder can take more scans, and will still hold them after a restart."""

import shutil
from functools import cached_property
from pathlib import Path

from handlens.store.errors import StoreError

# Room for the write-ahead log and its checkpoint, with plenty to spare.
RESERVE_MB = 20
_KEPT_IN_MEMORY = ("tmpfs", "ramfs", "overlay")


class Disk:
    def __init__(self, folder: Path, warn_below_mb: float, mounts: Path = Path("/proc/self/mounts")) -> None:
        self.folder = folder
        self._warn_below_mb = warn_below_mb
        self._mounts = mounts

    def free_mb(self) -> float:
        return shutil.disk_usage(self.folder).free / 1e6

    @cached_property
    def is_in_memory(self) -> bool:
        """Whether the folder is in RAM, as under Raspberry Pi OS's read-only overlay without a partition of its own."""
        if not self._mounts.exists():
            return False
        mounts = (line.split()[1:3] for line in self._mounts.read_text(errors="replace").splitlines())
        kinds, folder = {Path(point.replace("\\040", " ")): kind for point, kind in mounts}, self.folder.resolve()
        return next((kinds[path] for path in (folder, *folder.parents) if path in kinds), "") in _KEPT_IN_MEMORY

    def alert(self) -> str:
        free_mb = self.free_mb()
        if free_mb < RESERVE_MB:
            return "Disk full: no more scans"
        if free_mb < self._warn_below_mb:
            return f"Disk nearly full: {free_mb - RESERVE_MB:.0f} MB left"
        return "Scans are in memory, not on disk" if self.is_in_memory else ""

    def require_room(self, more_bytes: int = 0) -> None:
        """Raise if the disk is nearly full, so as to fail before the rock is measured and not after."""
        if self.free_mb() < RESERVE_MB + more_bytes / 1e6:
            raise StoreError(f"the disk is full: make room in {self.folder}, or change the card")
