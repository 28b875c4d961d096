"""Errors meant for users. Each message says what is wrong and how to mend it."""

from datapool.phrases import Phrase


class PoolError(Exception):
    """The root: interfaces show the message and no stack trace.

    The message is a phrase if a report can show it. `str()` gives English either way.
    """


class NotFound(PoolError):
    """It does not exist, or the actor may not know that it does."""


class Forbidden(PoolError):
    """The actor's role does not allow this."""


class BadLink(Forbidden):
    """An e-mailed link that has expired, or is not one of the pool's."""


class Suspended(Forbidden):
    """The operator has suspended the supplier."""


class Conflict(PoolError):
    """The action does not fit the present state."""


class CursorGone(PoolError):
    """A cursor of the change feed that can no longer be served."""


class Pruned(PoolError):
    """It is older than what the pool keeps."""


class TooLarge(PoolError):
    """A file or a request past a stated limit."""


class QueueFull(PoolError):
    """A supplier has as many provisions queued as the pool allows."""


class TooOften(PoolError):
    """More often than the pool allows in a while."""


class RemoteError(PoolError):
    """Another server could not be reached, or did not do what the pool asked."""


class Outage(OSError):
    """A disk or a server of the pool's failed. That is for the operator to read, and worth another try."""


class StoreError(Outage):
    """The file store failed."""


class UnreadableFile(PoolError):
    """A delivered file that cannot be processed at all."""

    def __init__(self, message: str | Phrase, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line
