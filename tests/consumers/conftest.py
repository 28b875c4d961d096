import pytest

from tests.consumers.following import Follower


@pytest.fixture
def shop(pool):
    return Follower(pool)
