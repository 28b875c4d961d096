"""XML and JSON as record sets."""

import json

import pytest

from datapool.errors import UnreadableFile
from datapool.formats.tables import json as json_tables
from datapool.formats.tables import xml as xml_tables
from tests.sheets import Files

FEED = """<?xml version="1.0"?>
<feed xmlns="urn:shop" xmlns:g="urn:g">
  <header><sender>Acme</sender></header>
  <products>
    <product id="01">
      <name>Nut</name><g:price currency="EUR">1.50</g:price>
      <images><image>a.jpg</image><image>b.jpg</image></images>
    </product> a stray note
    <!-- <product id="never"/> -->
    <product id="02"><name>Bolt <b>M8</b></name><g:price>2</g:price></product>
    <product id="03"><images><image>c.jpg</image></images></product>
  </products>
</feed>"""
PRODUCTS = [
    {"@id": "01", "name": "Nut", "price/@currency": "EUR", "price": "1.50"},
    {"@id": "02", "name": "Bolt <b>M8</b>", "price": "2"},
    {"@id": "03"},
]


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)


def shown(table):
    return [table.shown(row) for row in range(len(table.rows))]


def test_what_repeats_is_a_record_set_and_the_rest_are_columns(files):
    tables = files.tables(FEED)
    products, root, images = tables.values()
    assert [(one.name, one.parent) for one in files.layout(FEED).record_sets] == [
        ("products/product", "(root)"),
        ("(root)", None),
        ("products/product/images/image", "products/product"),
    ]
    assert (shown(products), list(products.lines)) == (PRODUCTS, [5, 10, 11])
    assert shown(root) == [{"header/sender": "Acme"}]
    assert (images.rows, list(images.parents)) == (["a.jpg", "b.jpg", "c.jpg"], [0, 0, 2])


@pytest.mark.parametrize("size", [1, 7, 50, 64, 171])
def test_it_does_not_matter_where_a_chunk_of_xml_ends(files, monkeypatch, size):
    whole = files.tables(FEED)
    monkeypatch.setattr(xml_tables, "_CHUNK_BYTES", size)
    assert files.tables(FEED) == whole


def test_a_sample_of_one_product_stands_for_many_and_the_reverse(files):
    one = "<feed><header><to>You</to></header><item><no>A</no><name>Nut</name></item></feed>"
    two = one.replace("</feed>", "<item><name>Bolt</name><no>B</no></item></feed>")
    assert files.values(two, files.layout(one)) == [["A", "Nut"], ["B", "Bolt"]]
    assert files.values(one, files.layout(two)) == [["A", "Nut"]]


def test_a_file_of_one_product_is_one_row(files):
    content = json.dumps({"sku": "A", "name": "Nut", "tags": ["x", "y", "z"]})
    assert files.values(content) == [["A", "Nut"]]
    assert files.layout(content).record_sets[1].parent == "(root)"


def test_a_column_that_starts_to_repeat_is_missing_and_not_one_of_its_values(files):
    sample = "<a><product><no>A</no><price>1</price></product></a>"
    tables = files.tables(sample.replace("</price>", "</price><price>2</price>"), files.layout(sample))
    assert (tables["product"].columns, tables["product/price"].rows) == (["no"], ["1", "2"])


def test_rows_keep_the_layouts_parent_when_the_file_adds_a_level(files):
    product = "<product><no>{}</no>{}</product>"
    group = "<media><kind>x</kind><image>a</image><image>b</image></media>"
    layout = files.layout(f"<a>{product.format('A', group)}</a>")
    tables = files.tables(f"<a>{product.format('A', group * 2)}{product.format('B', group)}</a>", layout)
    assert list(tables["product/media/image"].parents) == [0, 0, 0, 0, 1, 1]


NUT, BOLT = {"sku": "A", "cost": {"net": 1.234}, "new": True}, {"sku": "B", "cost": {"net": 2}, "new": None}


@pytest.mark.parametrize("at_once", [20, 10_000])
@pytest.mark.parametrize(
    "content",
    [
        json.dumps([NUT, BOLT]),
        json.dumps({"page": 1, "data": {"results": [NUT, BOLT]}}, indent=2).encode("utf-16"),
        json.dumps({"a1": NUT, "b2": BOLT}),
        f"{json.dumps(NUT)}\r\n\r\n{json.dumps(BOLT)}\r\n",
        "SKU;cost/net;new\nA;1,2340;yes\nB;2;\n",
    ],
    ids=["array", "wrapped", "keyed", "lines", "CSV"],
)
def test_json_in_its_usual_shapes(files, monkeypatch, content, at_once):
    monkeypatch.setattr(json_tables, "_AT_ONCE_BYTES", at_once)
    layout = files.layout(json.dumps([NUT, BOLT]))
    layout.decimal_mark = ","
    assert files.values(content, layout) == [["A", "1.234", True], ["B", "2", None]]


def test_no_cell_holds_the_separator_or_a_nul(files):
    assert files.values(json.dumps([{"sku": "A\x1fB\0", "name": "\x1eNut"}])) == [["A B", "Nut"]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (FEED[:-40], "The XML breaks on line 11"),
        (FEED.replace("Nut", "Nut&nbsp;"), "The XML breaks on line 6: Entity 'nbsp'"),
        ("<a>" * 300 + "</a>" * 300, "depth"),
        ('[{"a": 1},\n{"a": 2,}]', "The JSON breaks on line 2"),
        ('[{"a": 1},\n{"a"', "The JSON breaks on line 2"),
        ("[" * 300 + "]" * 300, "nested deeper than the limit of 256"),
        ("[" * 100_000 + "]" * 100_000, "nested deeper than the limit of 256"),
        ('{"products": []}', "holds no rows"),
        ("<products/>", "holds no rows"),
    ],
    ids=range(9),
)
def test_a_broken_file_is_refused_with_the_cause(files, content, cause):
    with pytest.raises(UnreadableFile, match=cause):
        files.layout(content)


def test_xml_loads_no_outside_entity(files, tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    content = f'<!DOCTYPE a [<!ENTITY x SYSTEM "{secret.as_uri()}">]><a><sku>A</sku><name>&x;</name></a>'
    with pytest.raises(UnreadableFile, match="Entity 'x'"):
        files.layout(content)


def test_one_product_reads_alike_as_xml_and_as_json_made_of_it(files, corpus):
    as_xml, as_json = (
        files.tables((corpus / "tables" / f"icecat-product.{kind}").read_bytes()) for kind in ("xml", "json")
    )
    assert {name: len(table.rows) for name, table in as_xml.items()}["Product/ProductFeature"] == 72
    assert shown(as_xml["Product"]) == shown(as_json["Product"])
    assert list(as_xml) == list(as_json)
