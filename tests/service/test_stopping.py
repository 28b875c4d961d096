import signal
import time

import pytest
from sqlalchemy.exc import OperationalError, ProgrammingError

from datapool.service import roles
from datapool.service.stopping import until_stopped, was_asked_to_stop


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_sigterm_that_arrives_in_a_finaliser_is_not_lost():
    class Finalised:
        def __del__(self):
            signal.raise_signal(signal.SIGTERM)

    earlier = signal.getsignal(signal.SIGTERM)
    with until_stopped():
        Finalised()
        noticed = was_asked_to_stop()
    with until_stopped():
        signal.signal(signal.SIGTERM, earlier)

    assert noticed and not was_asked_to_stop()


@pytest.mark.parametrize("replacement", [ProgrammingError, OperationalError])
def test_a_sigterm_that_a_library_turns_into_its_own_error_is_a_clean_stop(replacement, monkeypatch):
    def ping(_):
        try:
            signal.raise_signal(signal.SIGTERM)
        finally:
            raise replacement("SELECT 1", None, Exception("another command is in progress"))

    monkeypatch.setattr(time, "sleep", lambda _: pytest.fail("It went on."))
    earlier = signal.getsignal(signal.SIGTERM)
    try:
        with until_stopped():
            pass
        roles._every(600, ping, None)
        with pytest.raises(ValueError), until_stopped():
            int("a mistake of its own")
    finally:
        signal.signal(signal.SIGTERM, earlier)
