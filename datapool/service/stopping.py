"""SIGTERM does what Ctrl-C does, also while a service is still starting."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_signals: list[int] = []


@contextmanager
def until_stopped() -> Iterator[None]:
    _signals.clear()
    signal.signal(signal.SIGTERM, _interrupt)
    with suppress(KeyboardInterrupt):
        yield


def was_asked_to_stop() -> bool:
    """Python drops an interrupt that arrives in a finaliser or a fork hook, so a loop must ask too."""
    return bool(_signals)


def _interrupt(number: int, _: object) -> None:
    _signals.append(number)
    raise KeyboardInterrupt
