"""Two suppliers live through one random history. One is pruned at any moment, and must never notice."""

from random import Random

import pytest

from datapool.accounts.actors import COMMAND_LINE
from datapool.errors import CursorGone, Pruned
from datapool.media.store import media_key
from datapool.reports.changes import changes
from datapool.reports.traces.detail import trace_detail
from datapool.reports.traces.record import lineage_of
from datapool.retention import batches, pruning
from tests.catalogues import article as plain_article
from tests.catalogues import catalogue, delete, gtin, media, new_prices, price, update
from tests.consumers.following import Follower, master
from tests.parcels import packed, picture
from tests.provisions.histories import WRONG_GTIN
from tests.provisions.test_shortcut import master_of
from tests.retention.ageing import let_pass, prune_all, rows, timeless
from tests.support import Supplier


def any_article(random, number):
    prices = price(random.choice(["10", "10", "11"])) + price(random.choice("778"), "net_customer")
    return plain_article(
        number,
        random.choice(["", "", media(f"{random.choice('ab')}.png")]),
        text=random.choice(["one"] * 5 + ["two", None]),
        gtin=random.choice([None, None, gtin(ord(number)), WRONG_GTIN]),
        part=random.choice([number] * 5 + ["X"]),
        prices=prices,
    )


def any_delivery(random, lines):
    """Returns the file for a supplier. Most lines come again as they were, so that they are skipped."""
    for number in "ABCDE":
        if number not in lines or random.random() < 0.25:
            lines[number] = any_article(random, number)
    *numbers, other = random.sample("ABCDE", random.randint(3, 5))
    some = [lines[number] for number in numbers]
    data = random.choice(
        [
            *[catalogue(*some)] * 3,
            update(*some, delete(other)),
            catalogue(new_prices(other, price(random.choice(["10", "12"]))), transaction="T_UPDATE_PRICES"),
        ]
    )
    name, colour = f"{random.choice('ab')}.png", random.choice([None, None, "red", "blue", "green"])
    # Its own pictures, or the other's versions would keep them stored.
    return lambda supplier: (
        packed({"data.xml": data, name: picture(colour, (8, len(supplier.code)))}) if colour else data
    )


def seen(supplier, provision):
    """The report, MASTER and the clean set, without what differs between two suppliers."""
    found = sorted(map(repr, supplier.findings(provision)))
    shown = [
        (one.number, one.change, len(one.differences)) for one in changes(supplier.pool, provision).items
    ]
    records = master_of(supplier)
    for file in (one for record in records for one in record.get("media", ()) if "stored" in one):
        file["stored"] = bool(supplier.pool.store.find(media_key(file["stored"]["sha256"])))
    return provision.state, provision.summary, found, shown, records


def origins(supplier):
    """Each article's channel mappings, and the source of each record's present version."""
    found = []
    for record in [*supplier.records(), *supplier.records(clean_set=True)]:
        lineage = lineage_of(supplier.pool, COMMAND_LINE, record["id"])
        trace = next(one for one in lineage.traces if one.state != "refused")
        detail = trace_detail(supplier.pool, COMMAND_LINE, trace.origin.provision_id, record["id"], None)
        keys = [one.key for one in lineage.mappings if record["kind"] == "article"]
        found.append((keys, trace.key, detail.source))
    return found


def follow(reader):
    try:
        reader.catch_up(limit=4)
    except CursorGone:
        reader.cursor, reader.copy = None, {}
        reader.catch_up()
    assert timeless(reader.copy) == timeless(master(reader.pool, reader.actor))


@pytest.mark.parametrize("seed", [1, 3])
def test_pruning_shows_neither_in_master_nor_in_the_feed_nor_in_the_next_report(pool, monkeypatch, seed):
    monkeypatch.setattr(batches, "BATCH_ROWS", 3)
    random, lines, published = Random(seed), {}, []
    both = pruned, whole = Supplier(pool, "pruned"), Supplier(pool, "whole")
    shop = Follower(pool)

    def maybe_prune():
        if random.random() < 0.4:
            let_pass(pool, random.choice([100, 400, 800]), pruned)
            pruning.prune(pool)

    def restores():
        try:
            return [one.restore(old) for one, old in zip(both, random.choice(published[-2:]), strict=True)]
        except Pruned:
            return None

    for _ in range(12):
        file = any_delivery(random, lines)
        made = restores() if published and random.random() < 0.25 else None
        made = made or [one.submit(file(one)) for one in both]
        maybe_prune()
        made = [one.as_delivered(provision) for one, provision in zip(both, made, strict=True)]
        assert seen(pruned, made[0]) == seen(whole, made[1])
        if made[0].state == "staged" and random.random() < 0.8:
            published.append(list(map(Supplier.approve, both, made, strict=True)))
        elif made[0].state == "staged":
            list(map(Supplier.reject, both, made, strict=True))
        if random.random() < 0.2:
            shop.granted(pruned, prices=random.random() < 0.5)
        maybe_prune()
        if random.random() < 0.4:
            follow(shop)

    assert origins(pruned) == origins(whole)
    for reader in (shop, Follower(pool, actor=shop.actor), Follower(pool, actor=COMMAND_LINE)):
        follow(reader)
    prune_all(pool)
    assert rows(pool, "versions") == rows(pool, "records")
    assert rows(pool, "traces") <= rows(pool, "records") + rows(pool, "channel_mappings")
