"""Whatever happens meanwhile, a consumer that follows holds exactly what it may see of MASTER."""

import time
from concurrent.futures import ThreadPoolExecutor, wait
from random import Random

import pytest
from sqlalchemy import text

from datapool.accounts.actors import COMMAND_LINE
from datapool.consumers import grants
from datapool.master.positions import take_position
from tests.catalogues import catalogue, delete, gtin, update
from tests.consumers.following import Follower, Poller, master, priced
from tests.service.serving import eventually


class World:
    """Acts at random, and keeps its own account of who may see what."""

    def __init__(self, pool, suppliers, shops):
        self.pool, self.suppliers, self.shops = pool, suppliers, shops
        self.named_only, self.grants = set(), {}

    def deliver(self, random, supplier):
        def line(number):
            values = [random.choice(pair) for pair in (["10"] * 3 + ["11"], "78", "ab")]
            return priced(number, *values, gtin=random.choice([None] * 7 + [gtin(ord(number))]))

        *numbers, other = random.sample("ABCDE", random.randint(3, 5))
        lines = list(map(line, numbers))
        supplier.publish(random.choice([catalogue(*lines), update(*lines), update(*lines, delete(other))]))

    def change_access(self, random, supplier):
        if random.random() < 0.3:
            self.named_only ^= {supplier.code}
            grants.set_visibility(self.pool, COMMAND_LINE, supplier.code, supplier.code in self.named_only)
        else:
            shop, parts = (
                random.choice(self.shops),
                random.choice([None, [], ["prices"], ["extra"], ["prices", "extra"]]),
            )
            self.grants[supplier.code, shop.actor] = parts
            shop.granted(supplier, named=parts is not None, **dict.fromkeys(parts or (), True))

    def check(self, reader):
        reader.catch_up()
        assert reader.copy == master(self.pool, reader.actor)
        expected = {}
        for key, record in master(self.pool, COMMAND_LINE).items():
            parts = self.grants.get((record["supplier"], reader.actor))
            if parts is None and record["supplier"] in self.named_only:
                continue
            if "extra" not in (parts or ()):
                record.pop("extra", None)
            if "prices" not in (parts or ()) and "prices" in record:
                record["prices"] = [one for one in record["prices"] if one["type"] == "net_list"]
            expected[key] = record | {"modified_at": reader.copy[key]["modified_at"]}
        assert reader.copy == expected


@pytest.fixture
def world(pool, acme, rival):
    return World(pool, [acme, rival], [Follower(pool, name) for name in ("A shop", "Another shop")])


@pytest.mark.parametrize("seed", [1, 2])
def test_readers_that_stop_anywhere_end_with_master(pool, world, seed):
    random = Random(seed)
    readers = [*world.shops, *(Poller(pool, shop.actor) for shop in world.shops)]
    for _ in range(30):
        random.choice([world.deliver, world.change_access])(random, random.choice(world.suppliers))
        for reader in readers:
            for _ in range(random.randint(0, 2)):
                reader.read(limit=random.randint(1, 4))
        if random.random() < 0.3:
            world.check(random.choice(readers))
    for reader in (*readers, *(Follower(pool, actor=shop.actor) for shop in world.shops)):
        world.check(reader)


def test_a_renumbered_article_changes_in_place(pool, acme, shop):
    poller = Poller(pool, shop.actor)
    acme.publish(catalogue(priced("A", text="Tap", gtin=gtin(1))))
    shop.catch_up(), poller.catch_up()
    asked = acme.submit(update(priced("A2", text="Tap", gtin=gtin(1), part="P-A"), delete("A")))
    acme.approve(acme.answer(asked, "renumbering", "renumber"))
    assert shop.news() == ["changed A2 number"]
    poller.catch_up()
    assert shop.copy == poller.copy == master(pool, shop.actor)


def test_readers_miss_nothing_while_suppliers_publish_and_grant_at_once(pool, world):
    readers = [*world.shops, Poller(pool, world.shops[0].actor)]

    def repeat(action, supplier, seed):
        random = Random(seed)
        for _ in range(5):
            action(random, supplier)
            time.sleep(random.random() / 10)

    with ThreadPoolExecutor(4) as threads:
        writers = [
            threads.submit(repeat, action, supplier, f"{action.__name__} {supplier.code}")
            for supplier in world.suppliers
            for action in (world.deliver, world.change_access)
        ]
        while wait(writers, timeout=0.02).not_done:
            for reader in readers:
                reader.read(limit=3)
    for writer in writers:
        writer.result()
    for reader in readers:
        world.check(reader)


def test_nothing_overtakes_a_commit_that_is_slow(pool, acme, rival, shop):
    acme.publish(catalogue(priced("A")))
    staged = rival.submit(catalogue(priced("R")))
    shop.catch_up()
    waiting = text("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted")

    with ThreadPoolExecutor(2) as threads:
        with pool.transaction() as slow:
            take_position(slow)
            later = [threads.submit(rival.approve, staged), threads.submit(shop.granted, acme, prices=True)]
            eventually(lambda: slow.scalar(waiting) == 2)
            cursor = shop.cursor
            assert (shop.news(), shop.cursor) == ([], cursor)
        for one in later:
            one.result()
    assert {"reset acme", "new R"} < set(shop.news())


def test_a_clock_that_is_set_back_hides_nothing_from_a_poller(pool, acme, shop):
    acme.publish(catalogue(priced("A")))
    with pool.engine.begin() as connection:
        connection.execute(text("UPDATE positions SET at = at + interval '1 hour'"))
        connection.execute(text("UPDATE publications SET published_at = published_at + interval '1 hour'"))
    poller = Poller(pool, shop.actor)
    poller.catch_up()

    acme.publish(catalogue(priced("A", "11")))

    poller.catch_up()
    assert poller.copy == master(pool, shop.actor)
