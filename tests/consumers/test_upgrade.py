from msgspec.structs import replace

from datapool.consumers.criteria import Criteria, FeatureFilter
from datapool.consumers.search import search_catalogue
from datapool.pool import open_pool
from datapool.provisions.models import Provision, State
from datapool.provisions.publishing import publish
from tests.catalogues import article, catalogue, features
from tests.consumers.following import Follower, Poller, master, priced
from tests.databases import of_first_schema
from tests.support import CONSUMER

TABLES = ("suppliers", "channels", "provisions", "runs", "publications", "versions", "records")


def as_first_released(pool):
    """A new database of the first schema, with the pool's rows."""
    with pool.connect() as new:
        rows = {table: new.execute(f"SELECT json_agg(t) FROM {table} t").fetchone()[0] for table in TABLES}
    return of_first_schema(pool, rows)


def test_a_pool_from_before_grants_has_its_whole_feed(pool, acme):
    for values in (("10", "7", "a"), ("10", "8", "a"), ("10", "8", "b"), ("10", "8", "b")):
        acme.publish(catalogue(priced("A", *values)))

    def followed(pool):
        shop = Follower(pool)
        with pool.engine.begin() as connection:
            connection.exec_driver_sql(
                f"INSERT INTO grants VALUES ({shop.actor.consumer_id}, {acme.id}, true, true, false)"
            )
        items, poller = shop.catch_up(), Poller(pool, shop.actor)
        poller.catch_up()
        assert shop.copy == poller.copy == master(pool, shop.actor)
        return items, poller.watermarks

    with open_pool(replace(pool.settings, database_url=as_first_released(pool))) as upgraded:
        items, watermarks = followed(upgraded)

    assert [one["changed_fields"] for one in items] == [[], [], ["prices"]]
    assert (items, watermarks) == followed(pool)


def test_a_pool_from_before_facets_is_searched_whole_and_so_is_what_it_had_staged(pool, acme):
    first, second = (
        article(number, features({"EF000001": "5"}), text="Brass tap") for number in ("A-1", "B")
    )
    acme.publish(catalogue(first))
    staged = acme.submit(catalogue(first, second))
    with pool.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE records SET words = ''; UPDATE versions SET words = ''")
    criteria = Criteria("bra", "acme", "maker", "EC000001", (FeatureFilter.parse("EF000001:1..9"),))

    with open_pool(replace(pool.settings, database_url=as_first_released(pool))) as upgraded:
        assert [
            one.record.number for one in search_catalogue(upgraded, CONSUMER, criteria, None, 9).items
        ] == ["P-A-1"]
        with upgraded.sessions() as session:
            provision = session.get_one(Provision, staged.id)
            provision.state = State.approved
            session.flush()
            publish(upgraded, session, provision)
        assert search_catalogue(upgraded, CONSUMER, criteria, None, 9).total == 2
