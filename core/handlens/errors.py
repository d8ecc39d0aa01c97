"""Errors that users can act on. Each message is one line that names the cause."""

from handlens.printable import without_control_codes


class HandlensError(Exception):
    """The root of every error that Handlens raises on purpose."""


class InputError(HandlensError, ValueError):
    """A file, array or option cannot be used as given."""


class BundleError(HandlensError, ValueError):
    """A model bundle is missing, damaged or from a later release."""


def describe_error(error: HandlensError | OSError) -> str:
    """The line to show a user for this error."""
    if isinstance(error, OSError) and error.filename:
        return without_control_codes(f"{error.filename}: {error.strerror}")
    return without_control_codes(str(error))
