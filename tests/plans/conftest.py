import pytest

from tests.planning import Custom


@pytest.fixture
def erp(acme):
    return Custom(acme)
