"""The errors that a user can cause, and the way long work is stopped."""

from collections.abc import Callable


class GaitError(Exception):
    """A problem with the user's input. The message says what, where and what to do, and is shown as it is."""


class WrongUnit(GaitError):
    """A file is refused for its size, and may be read again in another unit."""


class Cancelled(Exception):
    """The user, or a newer request, stopped the work."""


Cancel = Callable[[], None]
"""Called between the steps of long work. It raises `Cancelled` when the work is no longer wanted."""


def never_cancel() -> None:
    """The `Cancel` for work that always runs to its end."""


class WrongCall(Exception):
    """A command's options make no sense, whatever the files hold."""
