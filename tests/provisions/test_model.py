"""Random provisions, approvals and rejections, against a plain model of MASTER."""

from dataclasses import dataclass, field
from itertools import count

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from datapool.provisions.summary import ALWAYS_FILLED
from tests.provisions.histories import UNREADABLE, WRONG_GTIN, files
from tests.support import Supplier


@dataclass(eq=False)
class Product:
    known_as: str | None = None
    number: str | None = None
    gtin: str | None = None
    text: str | None = None
    features: dict = field(default_factory=dict)
    expired_at: int | None = None
    id: int | None = None


@dataclass(eq=False)
class Article:
    number: str
    gtin: str | None = None
    text: str | None = None
    price: str | None = None
    product: Product | None = None
    removed_at: int | None = None
    id: int | None = None


def differ(old, new):
    return bool(old and new and old != new)


class Master:
    def __init__(self):
        self.articles, self.products, self.clock = [], [], 0

    def live(self):
        return {one.number: one for one in self.articles if not one.removed_at}

    def apply(self, file):
        self.clock += 1
        if file.transaction == "T_UPDATE_PRICES":
            for line in file.lines:
                if line.number in self.live() and line.price != UNREADABLE:
                    self.live()[line.number].price = line.price
            return
        stored = [line for line in file.lines if line.text and not line.delete]
        recognised, described, live = (
            dict(zip(stored, map(self.recognise, stored), strict=True)),
            {},
            self.live(),
        )
        known_by_part = {
            line.part: found[1] for line, found in reversed(recognised.items()) if line.part and found[1]
        }
        for line in file.lines:
            if line in recognised:
                article, product = recognised[line]
                self.store(line, article, product or known_by_part.get(line.part), described)
            elif not line.delete and line.number in live:
                described.setdefault(live[line.number].product, None)
        staying = {line.number for line in file.lines if not line.delete}
        for number, article in self.live().items():
            if number not in staying and (
                file.transaction == "T_NEW_CATALOG" or number in (line.number for line in file.lines)
            ):
                article.removed_at = self.clock
        for product in self.products:
            if all(one.product is not product for one in self.live().values()):
                product.expired_at = product.expired_at or self.clock

    def recognise(self, line):
        gtin = None if line.gtin == WRONG_GTIN else line.gtin
        removed = sorted((one for one in self.articles if one.removed_at), key=lambda one: -one.removed_at)
        returning = (one for one in removed if one.number == line.number and not differ(one.gtin, gtin))
        article = self.live().get(line.number) or next(returning, None)
        if article and not differ(article.gtin, gtin) and not differ(article.product.known_as, line.part):
            return article, article.product
        fitting = [
            one
            for one in self.products
            if line.part and one.number == line.part and not (one.expired_at and differ(one.gtin, gtin))
        ]
        fitting.sort(
            key=lambda one: (
                not article or one is not article.product,
                bool(one.expired_at),
                -(one.expired_at or 0),
                one.id,
            )
        )
        return article, next(iter(fitting), None)

    def store(self, line, article, product, described):
        product = product or next(
            (one for one, part in described.items() if part and part == line.part), None
        )
        if not product:
            self.products.append(product := Product())
        if not article:
            self.articles.append(article := Article(line.number))
        if product not in described:
            described[product] = line.part
            product.number, product.known_as = line.part, line.part or product.known_as
            product.gtin = product.gtin if line.gtin == WRONG_GTIN else line.gtin
            product.text, product.expired_at = line.text, None
            product.features |= dict(line.features)
        article.gtin = article.gtin if line.gtin == WRONG_GTIN else line.gtin
        article.price = article.price if line.price == UNREADABLE else line.price
        article.text, article.product, article.removed_at = line.text, product, None


def test_master_is_what_the_plain_model_says(pool):
    codes = count()

    class Lane(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.supplier, self.master, self.queue = Supplier(pool, f"s{next(codes)}"), Master(), []

        @precondition(lambda self: len(self.queue) < 3)
        @rule(file=files)
        def upload(self, file):
            provision = self.supplier.submit(file.xml())
            assert provision.state in (["queued"] if self.queue else ["staged", "waiting"])
            self.queue.append((provision, file))

        @precondition(lambda self: self.queue)
        @rule(approves=st.sampled_from([True, True, True, False]))
        def decide(self, approves):
            provision, file = self.queue.pop(0)
            if not approves:
                assert self.supplier.reject(provision).state == "rejected"
                return
            summary = self.supplier.approve(self.supplier.as_delivered(provision)).summary
            self.master.apply(file)
            assert summary.articles.filled.after.get(ALWAYS_FILLED, 0) == len(self.master.live())
            with_gtin = [one for one in self.master.products if one.gtin and not one.expired_at]
            assert summary.products.filled.after.get("gtin", 0) == len(with_gtin)

        @invariant()
        def master_agrees(self):
            live = self.supplier.articles()
            # A record takes its id when it first appears, and must keep it ever after.
            for number, article in self.master.live().items():
                article.id = article.id or live[number]["id"]
                article.product.id = article.product.id or live[number]["product_id"]
            articles = [*live.values(), *self.supplier.records(clean_set=True)]
            assert {
                one["id"]: (
                    one["number"],
                    one["gtin"],
                    text_of(one),
                    price_of(one),
                    one["product_id"],
                    one in live.values(),
                )
                for one in articles
            } == {
                one.id: (one.number, one.gtin, one.text, one.price, one.product.id, not one.removed_at)
                for one in self.master.articles
            }
            assert {
                one["id"]: (
                    one["number"],
                    one["gtin"],
                    text_of(one),
                    features_of(one),
                    one["status_code"] == "130",
                )
                for one in self.supplier.records(kind="product")
            } == {
                one.id: (one.number, one.gtin, one.text, one.features, bool(one.expired_at))
                for one in self.master.products
            }

    run_state_machine_as_test(Lane, settings=settings(max_examples=25, stateful_step_count=20))


def text_of(record):
    return record["texts"]["en"]["short"]


def price_of(record):
    return record["prices"][0]["amount"] if record["prices"] else None


def features_of(record):
    return {one["code"]: one["values"][0] for one in record["classifications"]["ETIM"].get("features", [])}
