import json
from random import Random

import pytest
from sqlalchemy import text

from datapool.consumers import search, word_lists
from datapool.consumers.catalogue import Query, find_records
from datapool.consumers.criteria import Criteria, FeatureFilter
from datapool.errors import PoolError
from datapool.master.search_index import BLOCK_BITS
from tests.catalogues import article, catalogue, features, gln, gtin
from tests.support import CONSUMER, Supplier, stream_records


def searched(pool, q=None, *filters, cursor=None, limit=50, **more):
    criteria = Criteria(q, features=tuple(map(FeatureFilter.parse, filters)), **more)
    return search.search_catalogue(pool, CONSUMER, criteria, cursor, limit)


def numbers(pool, *arguments, **options):
    return [one.record.number for one in searched(pool, *arguments, **options).items]


def counts(choices):
    return {one.value: one.count for one in choices}


def amend(supplier, *items):
    supplier.publish(json.dumps({"items": items}), name="records.json")


def go_to_next_block(pool, short_of=0):
    with pool.engine.begin() as connection:
        start = f"(nextval('pool_ids') + {short_of} >> {BLOCK_BITS}) + 1 << {BLOCK_BITS}"
        connection.execute(text(f"SELECT setval('pool_ids', ({start}) - {short_of})"))


def test_exact_identifiers_come_first_however_they_are_typed(pool, acme):
    acme.publish(
        catalogue(
            article("A", text="Adapter for AB 12/34"),
            article("AB-12.345", text="Schlauchbrücke"),
            article("AB-12.34", text="Tap", gtin=gtin(1)),
            article("+++"),
        )
    )
    expected = {
        "ab 12 34": ["P-AB-12.34", "P-A", "P-AB-12.345"],
        "ab1234": ["P-AB-12.34", "P-AB-12.345"],
        "p/ab/1234": ["P-AB-12.34"],
        gtin(1)[1:]: ["P-AB-12.34"],
        "SCHLAUCHBRUC": ["P-AB-12.345"],
        "+++": ["P-+++"],
        "'&:*!\\~#@s": ["P-AB-12.345"],
        "!": [],
    }
    assert {q: numbers(pool, q) for q in expected} == expected


def test_an_article_is_found_by_its_number_and_words_together(pool, acme):
    acme.publish(catalogue(article("A", text="Rør tap", part="X"), article("B", text="Pipe", part="Y")))
    go_to_next_block(pool)
    acme.publish(
        catalogue(*(article(number, text="Rør tap", part="X") for number in ("A", "ZX-77", "ZX-78")))
    )
    for q in ("ZX-77 tap", "ror zx77", "ta ZX 77 maker"):
        assert [one["number"] for one in acme.records(q=q)] == ["ZX-77"], q
        assert [one.record.number for one in find_records(pool, CONSUMER, Query("article", q=q)).items] == [
            "ZX-77"
        ]
        assert numbers(pool, q) == ["X"]
    assert numbers(pool, "ZX-77 pipe") == acme.records(q="ZX-77 pipe") == []


def test_a_gtin_is_one_result_and_its_manufacturer_leads_unless_filtered_out(pool, rival, acme):
    by_gln = Supplier(pool, "works", [gln(7)])
    rival.publish(
        catalogue(
            article("R1", text="Faucet", gtin=gtin(1), maker="ACME"),
            article("R2", text="Faucet", gtin=gtin(2)),
            article("R3", text="Faucet", gtin=gtin(3)),
        )
    )
    acme.publish(catalogue(article("A1", gtin=gtin(1), maker="Acme"), article("A3", gtin=gtin(3))))
    made = {"number": "W2", "manufacturer_gln": gln(7), "gtin": gtin(2), "texts": {"en": {"short": "Own"}}}
    amend(by_gln, {"kind": "product", **made})

    assert numbers(pool) == numbers(pool, "faucet") == ["P-A1", "W2", "P-R3"]
    assert numbers(pool, "R1") == ["P-A1"]
    assert numbers(pool, supplier="rival") == ["P-R1", "P-R2", "P-R3"]
    everything = searched(pool)
    assert (everything.total, everything.all_counted) == (3, True)
    assert counts(everything.facets.suppliers) == {"rival": 3, "acme": 2, "works": 1}
    assert counts(everything.facets.brands) == {"Maker": 2, "Acme": 1}


def test_an_article_keeps_its_words_when_its_products_texts_change(pool, acme):
    acme.publish(catalogue(article("A", text="Brass tap")))
    amend(
        acme,
        {"kind": "product", "manufacturer": "Maker", "number": "P-A", "texts": {"en": {"short": "Mixer"}}},
    )
    amend(acme, {"kind": "article", "number": "B", "texts": {"en": {"short": "Brass pipe"}}})
    assert numbers(pool, "brass") == ["P-A", "B"]
    assert numbers(pool, "brass", brand="MAKER") == numbers(pool, "mixer") == ["P-A"]
    assert [one["number"] for one in acme.records(q="brass")] == ["A", "B"]


def test_an_article_whose_price_changes_along_with_its_products_texts_keeps_its_words(pool, acme):
    acme.publish(catalogue(article("A", text="Brass tap")))
    amend(
        acme,
        {"kind": "product", "manufacturer": "Maker", "number": "P-A", "texts": {"en": {"short": "Mixer"}}},
        {"kind": "article", "number": "A", "stock": 3},
    )
    assert numbers(pool, "brass") == numbers(pool, "mixer") == ["P-A"]
    amend(acme, {"kind": "article", "number": "A", "stock": 4})
    assert [one["number"] for one in acme.records(q="brass")] == ["A"]


def test_features_are_counted_and_filtered_within_a_class(pool, acme):
    def product(number, code="EC000001", **values):
        return article(number, features(values, code))

    twice = features({"EF000001": "1", "X": "40"}).replace(">X<", ">EF000001<")
    acme.publish(
        catalogue(
            product("A", EF000001="9", EF000002="EV000001", EF000003=["-25", "55"]),
            product("B", EF000001="10.5", EF000002="EV000001", EF000003=["0", "40"]),
            product("C", EF000001="100", EF000002="EV000002"),
            product("D", EF000002="true"),
            product("E", "EC000002", EF000001="10"),
            article("F", twice),
        )
    )
    expected = {
        ("EF000001:9..10.5",): "AB",
        ("EF000001:10..",): "BCF",
        ("EF000001:..9",): "AF",
        ("EF000001:100.0",): "C",
        ("EF000003:-10",): "A",
        ("EF000003:41..90",): "A",
        ("EF000002:EV000001", "EF000001:10.."): "B",
        ("EF000002:EV00000",): "",
        ("EF000002:0..",): "",
        ("EF000002:true",): "D",
    }
    for filters, letters in expected.items():
        assert numbers(pool, None, *filters, etim_class="EC000001") == [f"P-{one}" for one in letters], (
            filters
        )
    assert counts(searched(pool).facets.classes) == {"EC000001": 5, "EC000002": 1}
    assert searched(pool).facets.features == []
    found = searched(pool, etim_class="EC000001").facets.features
    assert [(one.code, counts(one.choices), one.low, one.high) for one in found] == [
        ("EF000001", {}, "1", "100"),
        ("EF000002", {"EV000001": 2, "EV000002": 1, "true": 1}, None, None),
        ("EF000003", {}, "-25", "55"),
    ]


@pytest.mark.parametrize("given", ["EF1", "EF1:", ":1", "EF1:..", "EF1:1,5..2", "EF1:2..1", "E=F:1"])
def test_a_feature_filter_that_could_mislead_is_refused(given):
    with pytest.raises(PoolError):
        FeatureFilter.parse(given)


def test_pages_hold_each_result_once_far_past_where_counting_stops(pool, acme, rival, monkeypatch):
    """Against a plain reading of the same data, which lies in several blocks of pool ids."""
    for module, name, small in (
        *((search, "MAX_COUNTED", 6), (search, "STRIDE", 4)),
        *((word_lists, "COMMON", 3), (word_lists, "MAX_TRIED", 8)),
    ):
        monkeypatch.setattr(module, name, small)
    chance, made = Random(1), []
    for supplier in (acme, rival):
        go_to_next_block(pool, short_of=25)
        own = [
            (
                supplier.code,
                f"{supplier.code}{n}",
                gtin(n + 1),
                chance.choice(["tap", "pipe", "red tap"]),
                chance.randrange(9),
            )
            for n in chance.sample(range(40), 30)
        ]
        supplier.publish(
            catalogue(
                *(
                    article(n, features({"EF000001": size}), text=words, gtin=code)
                    for _, n, code, words, size in own
                )
            )
        )
        made += own
    # The oldest article moves to the newest product.
    amend(
        acme,
        {"kind": "product", "manufacturer": "Maker", "number": "N", "texts": {"en": {"short": "late red"}}},
    )
    moved = {"kind": "article", "number": made[0][1], "product": {"manufacturer": "Maker", "number": "N"}}

    def walked(*arguments, **options):
        cursor, found = None, []
        while True:
            page = searched(pool, *arguments, cursor=cursor, limit=4, **options)
            found += [one.record.gtin for one in page.items if one.record.gtin]
            if not (cursor := page.next_cursor):
                return found

    def plainly(keep):
        return list(dict.fromkeys(one[2] for one in made if keep(*one)))

    assert walked() == plainly(lambda *_: True)
    assert walked("ta") == plainly(lambda *one: "tap" in one[3])
    assert walked("rival") == walked(supplier="rival") == plainly(lambda *one: one[0] == "rival")
    assert walked("tap", "EF000001:2..6", etim_class="EC000001") == plainly(
        lambda *one: "tap" in one[3] and 2 <= one[4] <= 6
    )
    assert (searched(pool).total, searched(pool).all_counted) == (6, False)

    amend(acme, moved)
    for q in ("tap", "red", "late", "rival", "maker"):
        for query in (Query("article", q=q), Query("product", q=q), Query("article", supplier="rival", q=q)):
            page, listed = find_records(pool, CONSUMER, query, 0, 3), []
            while listed.extend(page.items) or page.next:
                page = find_records(pool, CONSUMER, query, page.next, 3)
            assert listed == list(stream_records(pool, CONSUMER, query)), query
    assert [one["number"] for one in acme.records(q="late")] == [made[0][1], "N"]


def test_searches_are_not_compiled_whatever_the_servers_settings(pool):
    with pool.reading() as connection:
        jit = connection.execute(text("SELECT setting, source FROM pg_settings WHERE name = 'jit'")).one()
    assert jit == ("off", "session")
