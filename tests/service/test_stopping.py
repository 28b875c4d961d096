import signal

import pytest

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
