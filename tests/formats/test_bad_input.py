"""A broken file gets a message with cause, line and remedy, and never another exception."""

import pickle
import random
import re
import tracemalloc

import pytest

from datapool.errors import UnreadableFile
from datapool.formats import open_delivery
from datapool.settings import Settings
from tests.catalogues import (
    article,
    catalogue,
    element,
    features,
    group_map,
    group_tree,
    media,
    new_prices,
    price,
    update,
)
from tests.formats.reading import only_entry, read, refusal

PLAIN = catalogue(article("A"), article("B"))
SMALL = catalogue("<PRODUCT a='é'><SUPPLIER_PID><![CDATA[A]]></SUPPLIER_PID><!-- b --></PRODUCT>", "<?c d?>")


def with_doctype(xml, doctype):
    return xml.replace("<BMECAT ", f"<!DOCTYPE BMECAT {doctype}><BMECAT ")


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16"])
def test_a_file_cut_off_at_any_byte(encoding):
    data = with_doctype(SMALL, "[<!ENTITY e 'f'>]").replace("UTF-8", encoding).encode(encoding)
    # Half of the last UTF-16 character is still a `>`, and gives the general advice.
    for length in range(4, len(data) - (encoding == "UTF-16")):
        error = refusal(data[:length])
        assert error.line == data[:length].decode(encoding, "ignore").count("\n") + 1, length
        assert re.fullmatch(rf"The XML breaks on line {error.line}: .*cut off.*", str(error)), length


def test_a_damaged_byte_anywhere_is_harmless_or_explained():
    data = with_doctype(update(new_prices("A", price("1")), group_map("A", 1)), "[<!ENTITY e 'f'>]")
    choose, messages = random.Random(1).choice, []
    for place in range(len(data)):
        damaged = bytearray(data.encode())
        damaged[place] = choose(b"<>&\"'/!?: x\x00\xff")
        try:
            read(bytes(damaged))
        except UnreadableFile as error:
            messages.append(str(error))
    assert len(messages) > len(data) / 2
    assert [one for one in messages if not re.search(r"line \d|in no format|not BMECAT", one)] == []


@pytest.mark.parametrize(
    ("xml", "line", "words"),
    [
        (PLAIN.replace("Article B", "R&D"), 6, "Write & as &amp;"),
        (PLAIN.replace("Article B", "K&auml;se"), 6, "Entity 'auml' not defined"),
        (with_doctype(PLAIN.replace("Article B", "K&auml;se"), "SYSTEM 'a.dtd'"), 6, "'auml' not defined"),
        (PLAIN.replace("EUR", "&euro;"), 3, "Entity 'euro' not defined"),
        (PLAIN.replace("Article B", "Käse").encode("latin-1"), 6, "Save the file as UTF-8"),
        (PLAIN.replace("UTF-8", "UTF-16"), 1, "Save the file as UTF-8"),
        (PLAIN.replace("UTF-8", "ANSI"), 1, "Save the file as UTF-8"),
        (PLAIN.replace("Article B", "a\x0bb"), 6, "Mend the XML"),
        (PLAIN.replace("Article B", "<br>"), 6, "mismatch: br"),
        (PLAIN.replace("Article B", "<x:b/>"), 6, "prefix x"),
        (PLAIN.replace("Article B", "<b>" * 300 + "</b>" * 300), 6, "over the limit of 256 levels"),
        (PLAIN.replace("</PRODUCT>", "", 1), 7, "mismatch: PRODUCT line 5"),
        (PLAIN + "\n" + PLAIN, 9, "Mend the XML"),
        ("\n" + PLAIN, 2, "only at the start"),
        ("<html><p>Not found<br></html>", 1, "its root is html"),
        (article("A"), 1, "its root is a single record"),
        (catalogue(article("A", "\n"), "<PRODUKT/>"), 7, "PRODUKT on line 7 is out of place"),
        (
            catalogue(element("FORMULAS", "\n" + article("A"))),
            6,
            "Records belong directly in the transaction",
        ),
        (PLAIN.replace("</BMECAT>", article("C") + "</BMECAT>"), 8, "The record on line 8 is out of place"),
        (PLAIN.replace("</BMECAT>", "<T_NEW_CATALOG/></BMECAT>"), 8, "one transaction"),
        (PLAIN.replace("<T_NEW", "<HEADER/><T_NEW"), 4, "one HEADER"),
        (re.sub("<HEADER>.*", "", PLAIN), None, "has no HEADER"),
        ("<BMECAT><HEADER/></BMECAT>", None, "has no transaction"),
        (catalogue(), None, "holds no products or articles"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_fault_is_named_with_its_line(xml, line, words):
    error = refusal(xml)
    assert words in str(error)
    assert "XML_PARSE" not in str(error)
    assert error.line == pickle.loads(pickle.dumps(error)).line == line


def test_a_record_hidden_in_an_entity_is_not_passed_over():
    xml = with_doctype(catalogue(article("A"), "&b;"), f"[<!ENTITY b '{article('B')}'>]")
    assert "out of place" in str(refusal(xml))


@pytest.mark.parametrize("subset", ["", "[<!ENTITY own 'x'>]"])
def test_a_dtd_is_never_loaded(tmp_path, subset):
    dtd = tmp_path / "own.dtd"
    dtd.write_text("This would break any parser that loaded it <<<")
    assert read(with_doctype(PLAIN, f"SYSTEM '{dtd}' {subset}")).entries == read(PLAIN).entries
    dtd.write_text("<!ENTITY outside 'MARKER'>")
    xml = with_doctype(PLAIN.replace("Article A", "&outside;"), f"SYSTEM '{dtd}' {subset}")
    assert "'outside' not defined" in str(refusal(xml))


@pytest.mark.parametrize("place", ["Article A", "EUR"])
@pytest.mark.parametrize(
    ("content", "subset"),
    [
        ("MARKER", "<!ENTITY outside SYSTEM '{}'>"),
        ("<!ENTITY outside 'MARKER'>", "<!ENTITY % p SYSTEM '{}'>%p;"),
    ],
)
def test_an_external_entity_is_never_loaded(tmp_path, place, content, subset):
    own = tmp_path / "own.txt"
    own.write_text(content)
    message = str(refusal(with_doctype(PLAIN.replace(place, "&outside;"), f"[{subset.format(own)}]")))
    assert "not defined" in message
    assert "MARKER" not in message


@pytest.mark.parametrize(
    ("xml", "words"),
    [
        (catalogue(article("A", text="x" * 200_000)), "line 5 is over the limit of 100,000 bytes"),
        (catalogue("<!--", *[article("A")] * 500), "line 5 is over the limit of 100,000 bytes"),
        (with_doctype(PLAIN, f"[<!ENTITY a '{'x' * 70_000}'>]"), "over the limit of 65,536 bytes"),
        (
            PLAIN.replace("<BMECAT ", f"<BMECAT xmlns:a='urn:{'x' * 70_000}' "),
            "over the limit of 65,536 bytes",
        ),
        (
            with_doctype(PLAIN.replace("Article B", "&a;" * 20), f"[<!ENTITY a '{'x' * 1000}'>]"),
            "Entities make the record on line 6 too large",
        ),
    ],
    ids=["record", "comment", "doctype", "namespaces", "entities"],
)
def test_limits(xml, words):
    assert words in str(refusal(xml, max_record_bytes=100_000))


def test_a_text_has_a_limit():
    error = refusal(catalogue(article("A", text="x" * 10_000_001)))
    assert (error.line, str(error).rpartition(". ")[2][:26]) == (5, "Keep each text under 10 MB")


def test_a_record_can_hold_thousands_of_everything():
    many = range(3000)
    record = article(
        "A",
        *(features({f"EF{one}": "1"}) + price(one, f"udp_{one}") + price(None, f"x{one}") for one in many),
        media(*many),
        element("NOTE", "<![CDATA[x]]><?a?>" * len(many), **{f"a{one}": one for one in many}),
    )
    entry = only_entry(
        catalogue(group_tree({one: one for one in many}), record, *(group_map("A", one) for one in many))
    )
    sold, product = entry.article.record, entry.product.record
    lists = product.classifications["ETIM"].features, product.media, product.categories, entry.article.held
    assert {len(one) for one in (*lists, sold.prices[1:], sold.extra["NOTE"].keys() - {"#text"})} == {3000}


def test_memory_does_not_grow_with_the_file_s_bytes(tmp_path):
    path = tmp_path / "large.xml"
    path.write_text(catalogue(*(article(number, text="x" * 100_000) for number in range(1, 201))))
    tracemalloc.start()
    try:
        with open_delivery(path, Settings()) as delivery:
            assert all(delivery.read(piece)[0].key for piece in delivery.pieces)
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 4
    finally:
        tracemalloc.stop()
