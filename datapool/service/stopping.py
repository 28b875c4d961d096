"""SIGTERM does what Ctrl-C does, also while a service is still starting."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from datapool.errors import PoolError

_signals: list[int] = []


@contextmanager
def until_stopped() -> Iterator[None]:
    _signals.clear()
    signal.signal(signal.SIGTERM, _interrupt)
    try:
        yield
    except BaseException as error:
        if not came_of_stop(error):
            raise


def came_of_stop(error: BaseException | None) -> bool:
    """A library that is interrupted may fail to tidy up, and raise that in the interrupt's place."""
    if error is None or isinstance(error, PoolError | SystemExit):
        return False
    return isinstance(error, KeyboardInterrupt) or came_of_stop(error.__context__)


def was_asked_to_stop() -> bool:
    """Python drops an interrupt that arrives in a finaliser or a fork hook, so a loop must ask too."""
    return bool(_signals)


def _interrupt(number: int, _: object) -> None:
    _signals.append(number)
    raise KeyboardInterrupt
