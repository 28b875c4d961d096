"""Each standard format counts the same levels, from the file's root."""

import json

import pytest

from datapool.errors import PoolError, UnreadableFile
from datapool.formats import open_delivery
from datapool.formats.nesting import is_deeper
from datapool.formats.partial_json import read_records
from datapool.settings import Settings, load_settings
from tests.catalogues import article, catalogue
from tests.parcels import parcel
from tests.xchanges import full, item, product

PLAIN = catalogue(article("A"))


def elements(levels):
    return "<x>" * levels + "1" + "</x>" * levels


def lists(content, levels):
    return content.replace('"HERE"', "[" * levels + "1" + "]" * levels)


def hidden(content, levels):
    return lists(content.replace('"HERE"', '{"x": "HERE", "x": 1}'), levels)


RECORD = {"kind": "article", "number": "A", "texts": {"en": {"short": "A"}}, "extra": {"x": "HERE"}}
NESTED_TO = {
    "BMEcat record": lambda depth: catalogue(article("A", elements(depth - 3))),
    "BMEcat header": lambda depth: PLAIN.replace("</HEADER>", elements(depth - 2) + "</HEADER>"),
    "parameters": lambda depth: parcel(PLAIN, Unknown=elements(depth - 2)),
    "xChange header": lambda depth: lists(full(product("X"), Own="HERE"), depth - 1),
    "xChange product": lambda depth: lists(full(product("X", Own="HERE")), depth - 5),
    "xChange item": lambda depth: lists(full(product("X", item("A", Own="HERE"))), depth - 7),
    "JSON records": lambda depth: lists(json.dumps({"items": [RECORD]}), depth - 4),
    "xChange header, under a repeated name": lambda depth: hidden(full(product("X"), Own="HERE"), depth - 2),
    "xChange product, under a repeated name": lambda depth: hidden(full(product("X", Own="HERE")), depth - 6),
    "JSON records, under a repeated name": lambda depth: lists(
        json.dumps({"items": [RECORD]}).replace('"HERE"', '"HERE", "x": "1"'), depth - 4
    ),
}


@pytest.mark.parametrize("limit", [16, 256])
@pytest.mark.parametrize("place", NESTED_TO)
def test_the_limit_is_exact(tmp_path, place, limit):
    def read(depth):
        content = NESTED_TO[place](depth)
        (path := tmp_path / "upload").write_bytes(content.encode() if isinstance(content, str) else content)
        with open_delivery(path, Settings(max_nesting_depth=limit)) as delivery:
            return list(map(delivery.read, delivery.pieces))

    assert read(limit)
    for depth in (limit + 1, 5_000):
        with pytest.raises(UnreadableFile, match=f"limit of {limit} levels"):
            read(depth)


@pytest.mark.parametrize("place", ["BMEcat record", "xChange item", "JSON records"])
def test_the_deepest_record_is_published_and_not_skipped_under_a_lower_limit(acme, configure, place):
    acme.publish(NESTED_TO[place](256))
    assert acme.articles()["A"]["extra"]

    configure(max_nesting_depth=255)
    assert "limit of 255 levels" in acme.submit(NESTED_TO[place](256)).reason


@pytest.mark.parametrize("depth", [20_000, 45_000, 300_000])
def test_records_that_would_fill_the_stack_get_the_same_refusal(depth):
    with pytest.raises(UnreadableFile, match="limit of 256 levels"):
        read_records(NESTED_TO["JSON records"](depth).encode(), 256)


@pytest.mark.parametrize("text", ["", "[[[{", "]]]}", '"[[', "\\", '\\"[[', "[\\\\"])
def test_brackets_in_a_text_are_no_levels(text):
    source = json.dumps([text, {text: [text]}, text, [[], []]]).encode()
    assert [is_deeper(source, levels) for levels in (2, 3)] == [True, False]


def test_a_limit_that_the_parsers_cannot_keep_is_refused(monkeypatch):
    monkeypatch.setenv("DATAPOOL_MAX_NESTING_DEPTH", "257")

    with pytest.raises(PoolError, match=r"<= 256.*DATAPOOL_MAX_NESTING_DEPTH"):
        load_settings()
