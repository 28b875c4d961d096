import json

import pytest
from sqlalchemy import text

from datapool.accounts.actors import COMMAND_LINE, Actor
from datapool.consumers import changes, grants, stretches
from datapool.consumers.catalogue import published, stream
from datapool.consumers.changes import (
    Change,
    ChangeFilter,
    CursorGone,
    current_cursor,
    read_changes,
    snapshot,
)
from datapool.consumers.history import history_of
from datapool.errors import NotFound, PoolError
from tests.catalogues import article, catalogue, update
from tests.consumers.following import Follower, master, priced
from tests.support import Supplier, empty

ARTICLES = ChangeFilter(kinds=["article"])


def prune(pool):
    """All that `positions.horizon` allows to go, up to now."""
    with pool.engine.begin() as connection:
        connection.execute(text("UPDATE positions SET horizon = true"))
        connection.execute(
            text("DELETE FROM versions v USING records r WHERE r.id = v.record_id AND v.run_id < r.run_id")
        )


def test_the_feed_gives_each_change_in_commit_order(pool, acme, rival, shop):
    assert shop.news() == []
    staged_first = acme.submit(catalogue(article("A"), article("B")))
    rival.publish(catalogue(article("R")))
    assert sorted(shop.news()) == ["new P-R", "new R"]
    acme.approve(staged_first)
    acme.publish(catalogue(article("A", text="Renamed")))
    acme.publish(update(article("B")))
    assert shop.news(limit=1, only=ARTICLES) == ["new A", "new B", "changed A texts.en", "removed B", "new B"]

    late = Follower(pool, "Another shop")
    items = late.catch_up()
    assert late.copy == master(pool, late.actor)
    assert [one["record"]["number"] for one in items if one["change"] == "expired"] == ["P-B"]
    assert next(one for one in items if (one["kind"], one["change"]) == ("article", "changed")) == {
        "id": acme.articles()["A"]["id"],
        "kind": "article",
        "change": "changed",
        "supplier": "acme",
        "changed_fields": ["texts.en"],
        "changed_languages": ["en"],
        "record": acme.articles()["A"],
    }
    assert late.cursor == current_cursor(pool, late.actor)


def test_events_and_history_follow_from_the_grant(pool, acme):
    grant_of = {"none": {}, "prices": {"prices": True}, "extra": {"extra": True}}
    readers = {name: Follower(pool, name) for name in grant_of}
    for name, grant in grant_of.items():
        readers[name].granted(acme, **grant)
    readers["own"] = Follower(pool, actor=Actor("a token", "uploader", acme.id))
    for values in (("10", "7", "a"), ("11", "8", "b"), ("11", "9", "b"), ("11", "9", "c")):
        acme.publish(catalogue(priced("A", *values)))
    acme.submit(catalogue(priced("A", text="Unreleased")))

    expected = {
        "none": ["", "prices"],
        "prices": ["", "prices", "prices"],
        "extra": ["", "prices extra", "extra"],
        "own": ["", "prices extra", "prices", "extra"],
    }
    for name, reader in readers.items():
        events = [one for one in reader.catch_up() if one["kind"] == "article"]
        assert [" ".join(one["changed_fields"]) for one in events] == expected[name]
        assert reader.copy == master(pool, reader.actor)
        assert ("net_customer" in str(events)) == (name in ("prices", "own"))
        assert ("SECRET" in str(events)) == (name in ("extra", "own"))

        history, cursor = [], 0
        while cursor is not None:
            items, cursor = history_of(pool, reader.actor, events[0]["id"], cursor, limit=1)
            history += [json.loads(one.json()) for one in items]
        assert history == events[::-1]
        starts = [n for n in range(1, 20) if history_of(pool, reader.actor, events[0]["id"], n).items]
        assert len(starts) == len(events)


def test_a_changed_grant_resets_that_supplier_for_that_consumer(pool, acme, rival, shop):
    other = Follower(pool, "Another shop")
    acme.publish(catalogue(priced("A"), priced("B"), priced("C")))
    acme.publish(catalogue(priced("A"), priced("B")))
    rival.publish(catalogue(priced("R")))
    shop.catch_up(), other.catch_up()

    shop.granted(acme, prices=True)
    acme.publish(catalogue(priced("A", restricted="8"), priced("C"), priced("D")))
    news = shop.news(limit=2)
    assert news[:6] == ["reset acme", "new P-A", "new P-B", "new P-C", "new A", "new B"]
    assert [one for one in news[6:] if "P-" not in one] == ["changed A prices", "removed B", "new C", "new D"]
    assert shop.copy == master(pool, shop.actor)
    assert "reset acme" not in other.news()

    grants.set_visibility(pool, COMMAND_LINE, "acme", named_only=True)
    assert (shop.news(), other.news()) == ([], ["reset acme"])
    assert {one["supplier"] for one in other.copy.values()} == {"rival"}
    with pytest.raises(NotFound):
        history_of(pool, other.actor, acme.articles()["A"]["id"])
    assert sorted(Follower(pool, "A new shop").news()) == ["new P-R", "new R"]


def test_no_cursor_brings_back_what_is_no_longer_granted(pool, acme, shop):
    acme.publish(catalogue(priced("A")))
    shop.granted(acme, prices=True, extra=True)
    acme.publish(catalogue(priced("A", restricted="8"), priced("B")))
    cursors = [None]
    while shop.read(limit=1):
        cursors.append(shop.cursor)
    assert "net_customer" in str(shop.copy)

    shop.granted(acme, named=False)
    for shop.cursor in cursors:
        items = shop.catch_up()
        assert items[0]["change"] == "reset"
        assert "net_customer" not in str(items) and "hush" not in str(items)
        assert shop.copy == master(pool, shop.actor)


def test_filters_narrow_and_a_page_looks_only_so_far(pool, acme, rival, shop, monkeypatch):
    monkeypatch.setattr(changes, "MAX_SCANNED", 3)
    monkeypatch.setattr(stretches, "MAX_PUBLICATIONS", 1)
    acme.publish(catalogue(*map(priced, "ABCDEF")))
    shop.catch_up()
    start = shop.cursor
    acme.publish(catalogue(*(priced(one, "11") for one in "ABCD"), priced("E", restricted="8", text="New")))
    rival.publish(catalogue(priced("R")))

    def news(**only):
        shop.cursor = start
        return shop.news(only=ChangeFilter(**only))

    assert news(suppliers=["rival", "nobody"], kinds=["product"]) == ["new P-R"]
    texts = ["changed E texts.en", "removed F", "new R"]
    assert news(kinds=["article"], fields=["texts"]) == news(kinds=["article"], fields=["texts.en"]) == texts
    assert [one for one in news(fields=["prices"]) if "changed" in one] == [
        f"changed {one} prices" for one in "ABCD"
    ]
    shop.cursor = start
    assert (shop.read(only=ChangeFilter(fields=["brand"])), shop.has_more) == ([], True)


def test_languages_come_from_texts_and_attributes():
    fields = ("attributes.color", "attributes.label.nl", "classifications.ETIM", "texts.de", "texts.nl")
    assert Change("product", "changed", "acme", None, fields).changed_languages == ["de", "nl"]


@pytest.mark.parametrize("field", ["color", "restricted_prices", "prices.net", "texts."])
def test_a_field_that_could_never_match_is_refused(field):
    with pytest.raises(PoolError, match="no field"):
        ChangeFilter(fields=[field])


def test_after_pruning_old_cursors_are_gone_and_a_new_start_is_whole(pool, acme, rival, shop):
    acme.publish(catalogue(priced("A"), priced("B")))
    stale = current_cursor(pool, shop.actor)
    rival.publish(catalogue(priced("R")))
    shop.granted(rival, prices=True)
    acme.publish(catalogue(priced("A", restricted="8")))
    shop.catch_up()
    prune(pool)
    acme.publish(update(priced("A", "11"), priced("B")))

    with pytest.raises(CursorGone, match=r"no longer kept.*without a cursor"):
        read_changes(pool, shop.actor, stale)
    again = Follower(pool, actor=shop.actor)
    assert again.news(limit=1) == ["new P-A", "new P-B", "new A", "new B", "new P-R", "new R"]
    shop.catch_up()
    assert shop.copy == again.copy == master(pool, shop.actor)


def test_a_cursor_serves_only_its_own_feed(pool, acme, shop):
    acme.publish(catalogue(article("A")))
    cursor = current_cursor(pool, COMMAND_LINE)
    with pytest.raises(CursorGone, match="another company"):
        read_changes(pool, shop.actor, cursor)
    for garbled in ("", "7", cursor + "-1", cursor.replace("o-", "o-99999999999")):
        with pytest.raises(PoolError, match="not valid"):
            read_changes(pool, COMMAND_LINE, garbled)

    empty(pool)
    with pytest.raises(CursorGone, match="newer than"):
        read_changes(pool, COMMAND_LINE, cursor)
    Supplier(pool, "acme").publish(catalogue(article("A")))
    with pytest.raises(CursorGone, match="another pool"):
        read_changes(pool, COMMAND_LINE, cursor)


def test_a_snapshot_ends_where_its_cursor_goes_on(pool, acme, shop):
    acme.publish(catalogue(priced("A")))
    with snapshot(pool, shop.actor) as taken:
        acme.publish(update(priced("A", "11")))
        records = stream(pool, taken.connection, published(shop.actor))
        shop.copy = {one.id: json.loads(one.json()) for one in records}
        assert [one.change for one in taken.page(None, 10).items] == ["new", "new"]
        shop.cursor = taken.cursor
    assert shop.news() == ["changed A prices"]
    assert shop.copy == master(pool, shop.actor)
