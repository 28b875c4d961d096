import pytest

from tests.channels.samples import add


@pytest.fixture
def erp(acme):
    return add(acme)
