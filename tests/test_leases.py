import pytest
from sqlalchemy import text

from datapool.database import LANE_LOCK
from datapool.leases import lease, leased
from tests.support import disk_is_full


@pytest.mark.parametrize("fail", [disk_is_full, lambda session: session.execute(text("SELECT 1 / 0"))])
def test_a_lease_is_free_as_soon_as_its_work_has_failed(pool, fail):
    with pool.reading() as watcher:
        with pytest.raises(Exception, match=r"No space|by zero"), lease(pool, LANE_LOCK, 1) as session:
            # PostgreSQL drops these before it frees a closed connection's locks, so it lags as if busy.
            session.execute(text("".join(f"CREATE TEMP TABLE t{number} (a text);" for number in range(100))))
            session.commit()
            fail(session)

        assert watcher.scalars(leased(LANE_LOCK)).all() == []
