from collections.abc import Iterator
from contextlib import contextmanager

from handlens.errors import HandlensError


@contextmanager
def needing_device_extra() -> Iterator[None]:
    """Explain a failed import of luma or pynmea2, which the base install lacks."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise HandlensError(f"{error.name} is missing: install Handlens with the extra [device]") from error
