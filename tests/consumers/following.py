"""Consumers that keep a copy of MASTER, and what such a copy must be."""

import json
from dataclasses import replace

from datapool.accounts.actors import COMMAND_LINE, Actor
from datapool.accounts.consumers import add_consumer
from datapool.consumers import grants
from datapool.consumers.catalogue import Query, find_records
from datapool.consumers.changes import EVERYTHING, read_changes
from datapool.consumers.walks import walk_at
from tests.catalogues import article, element, price
from tests.support import stream_records


def priced(number, public="10", restricted="7", secret="hush", **more):
    prices = price(public) + price(restricted, "net_customer")
    return article(number, element("SECRET_MARGIN", secret), prices=prices, **more)


def master(pool, actor):
    return {one.id: json.loads(one.json()) for one in stream_records(pool, actor, Query())}


def replay(copy, items):
    """Strict: it fails on an item that does not fit what came before it."""
    for item in items:
        if item["change"] == "reset":
            for record_id in [one["id"] for one in copy.values() if one["supplier"] == item["supplier"]]:
                del copy[record_id]
        elif item["change"] == "removed":
            del copy[item["id"]]
        else:
            assert (item["id"] in copy) == (item["change"] != "new"), item
            copy[item["id"]] = item["record"]


class Follower:
    """A consumer, or the given actor, that follows the feed."""

    def __init__(self, pool, name="A shop", actor=None):
        self.pool, self.cursor, self.copy = pool, None, {}
        self.actor = actor or Actor(name, "consumer", consumer_id=add_consumer(pool, COMMAND_LINE, name).id)

    def granted(self, supplier, **grant):
        grants.set_grant(self.pool, COMMAND_LINE, supplier.code, self.actor.consumer_id, **grant)

    def read(self, limit=100, only=EVERYTHING):
        """One page."""
        items, self.cursor, self.has_more = read_changes(self.pool, self.actor, self.cursor, limit, only)
        items = [json.loads(one.json()) for one in items]
        if only is EVERYTHING:
            replay(self.copy, items)
        return items

    def catch_up(self, limit=100, only=EVERYTHING):
        items = self.read(limit, only)
        while self.has_more:
            items += self.read(limit, only)
        return items

    def news(self, limit=100, only=EVERYTHING):
        """In short."""
        return [
            " ".join(
                [one["change"], (one["record"] or {}).get("number", one["supplier"]), *one["changed_fields"]]
            )
            for one in self.catch_up(limit, only)
        ]


class Poller:
    """Follows the lists and the clean set by `modified_since`, a page at a time."""

    LISTS = (Query(kind="product"), Query(kind="article"), Query(kind="article", clean_set=True))

    def __init__(self, pool, actor):
        self.pool, self.actor, self.copy = pool, actor, {}
        self.watermarks, self.cursor, self.turn = {}, None, 0

    def read(self, limit=100):
        wanted = self.LISTS[self.turn % len(self.LISTS)]
        query = replace(wanted, modified_since=self.watermarks.get(wanted))
        walk = walk_at(self.pool, self.actor, query, self.cursor)
        page = find_records(self.pool, self.actor, query, walk.after, limit)
        if not query.clean_set:
            self.copy = {
                key: one
                for key, one in self.copy.items()
                if one["kind"] != query.kind or not (walk.reset_all or one["supplier"] in walk.resets)
            }
        for one in page.items:
            self.copy.pop(one.id, None) if query.clean_set else self.copy.update(
                {one.id: json.loads(one.json())}
            )
        self.cursor = walk.cursor_after(page.next)
        if not self.cursor:
            self.watermarks[wanted], self.turn = walk.watermark, self.turn + 1

    def catch_up(self):
        """Ends the walk that is under way, and walks each list once more."""
        last = self.turn + len(self.LISTS)
        while self.turn <= last:
            self.read()
