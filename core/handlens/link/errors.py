"""How talking to a handheld can fail."""

from handlens.errors import HandlensError


class LinkError(HandlensError):
    """The root of the link's errors."""


class UnreachableError(LinkError):
    """No reply came. The request may have been carried out all the same."""


class RefusedError(LinkError):
    """The handheld replied that it has not done what was asked."""


class NotPairedError(RefusedError):
    """The handheld does not know this client, or no longer does."""


class OutdatedError(RefusedError):
    """The handheld's software is from before this command."""

    def __init__(self) -> None:
        super().__init__("this handheld's software is too old for that: use its own menu, or update it")


class WrongCertificateError(LinkError):
    """What answers at the address is not the handheld that was paired with. Nothing was sent to it."""
