"""Cutting a file gives what parsing it whole gives."""

import codecs
import re
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from datapool.formats.bmecat import cutter, runs
from datapool.formats.bmecat.header import read_header
from datapool.formats.bmecat.record import RecordReader
from datapool.formats.steps import finish
from tests.catalogues import article, catalogue
from tests.formats.reading import only_entry, read

# `~` stands for the namespace prefix, and `RECORD` for the record's name.
ASIDES = st.lists(
    st.sampled_from(
        [
            "\n",
            " \t",
            "<!-- <~RECORD> -->",
            "<!-- </~RECORD> <![CDATA[ ' \n-->",
            "<!--></~RECORD>-->",
            '<?note </~RECORD> " <!-- ?>',
            "<?note <~RECORD> > ?>",
        ]
    ),
    max_size=3,
).map("".join)
KEYS = st.sampled_from(
    [
        *("A1", " 0 7 ", "-", "", "é", "A&amp;B", "A]B", "A>B", "&#65;", "A<!-- -->B", "\nA\n"),
        *("<![CDATA[A]]>", "<![CDATA[A]]>B", "<![CDATA[</~RECORD>]]>", "<![CDATA[A</~SUPPLIER_PID>]]>"),
    ]
)
CONTENTS = st.sampled_from(
    [
        "<~PRODUCT_DETAILS><~DESCRIPTION_SHORT>Käse? Ja!</~DESCRIPTION_SHORT></~PRODUCT_DETAILS>",
        "<~PRODUCT_DETAILS>\n<~DELIVERY_TIME>soon</~DELIVERY_TIME>\n<~EAN>1</~EAN></~PRODUCT_DETAILS>",
        "<~NOTE><![CDATA[</~RECORD>\n<~RECORD> <!-- ]]]]><![CDATA[>]]></~NOTE>",
        "<~NOTE a='/>' b=\"'>\">RECORD /RECORD> &lt;/RECORD></~NOTE>",
        "<~USER_DEFINED_EXTENSIONS><~RECORD a='/>'><~RECORD/>x</~RECORD\n></~USER_DEFINED_EXTENSIONS>",
        "<~USER_DEFINED_EXTENSIONS><o:RECORD xmlns:o='urn:o'>y</o:RECORD></~USER_DEFINED_EXTENSIONS>",
        "<~NOTE>&word;</~NOTE>",
        "<~SUPPLIER_PID>other</~SUPPLIER_PID>",
    ]
)
ATTRIBUTES = st.sampled_from(["", " ", ' mode="new"', " a='>'", ' a="/>" b="\'"', "\n a='1'\n"])
DOCTYPES = st.sampled_from(
    [
        "",
        '<!DOCTYPE ~BMECAT SYSTEM "absent>[.dtd">',
        "<!DOCTYPE ~BMECAT [\n<!-- ]> ' <~RECORD> --><?note ]> ?><!ELEMENT X ANY>\n]\n>",
        "<!DOCTYPE ~BMECAT SYSTEM 'absent.dtd' [<!ENTITY word 'é ]>'>\n<!ENTITY unused '<RECORD/>'>]>",
    ]
)
# The name in the declaration, the codec and the byte order mark.
ENCODINGS = st.sampled_from(
    [
        (None, "utf-8", b""),
        ("UTF-8", "utf-8", codecs.BOM_UTF8),
        ("ISO-8859-1", "latin-1", b""),
        ("UTF-16", "utf-16-le", codecs.BOM_UTF16_LE),
        ("UTF-16", "utf-16-be", codecs.BOM_UTF16_BE),
        ("UTF-16LE", "utf-16-le", b""),
    ]
)


@st.composite
def records(draw):
    start = f"<~RECORD{draw(ATTRIBUTES)}"
    number = f"{draw(ASIDES)}<~SUPPLIER_PID>{draw(KEYS)}</~SUPPLIER_PID>"
    rest = "".join(draw(st.lists(CONTENTS | ASIDES, max_size=4)))
    return draw(
        st.sampled_from([f"{start}>{number}{rest}</~RECORD>", f"{start}>{rest}</~RECORD >", f"{start}/>"])
    )


@st.composite
def files(draw):
    """The bytes, and each record's first line and text."""
    prefix, name = draw(st.sampled_from(["", "b:"])), draw(st.sampled_from(["PRODUCT", "ARTICLE"]))
    newline, doctype = draw(st.sampled_from(["\n", "\r\n"])), draw(DOCTYPES)
    declared, codec, mark = draw(ENCODINGS)

    def spelt(text):
        text = text if "ENTITY" in doctype else text.replace("&word;", "word")
        return text.replace("~", prefix).replace("RECORD", name).replace("\n", newline)

    text = f"<?xml version='1.0' encoding='{declared}'?>" if declared else ""
    text += f"{draw(ASIDES)}{doctype}{draw(ASIDES)}<~BMECAT xmlns='urn:a' xmlns:b='urn:b'>\n"
    text += (
        f"<~HEADER><~CATALOG><~LANGUAGE>deu</~LANGUAGE></~CATALOG></~HEADER>{draw(ASIDES)}<~T_NEW_CATALOG>"
    )
    expected = []
    for record in draw(st.lists(records(), min_size=1, max_size=4)):
        text += draw(ASIDES)
        expected.append((text.count("\n") + 1, spelt(record).encode("utf-8" if "16" in codec else codec)))
        text += record
    text += f"{draw(ASIDES)}</~T_NEW_CATALOG></~BMECAT>{draw(ASIDES)}"
    return mark + spelt(text).encode(codec), expected


@settings(max_examples=200)
@given(files(), st.integers(1, 200))
def test_pieces_and_entries_equal_those_of_a_plain_parse(file, chunk):
    data, expected = file
    header, transaction = etree.fromstring(data, etree.XMLParser(remove_comments=True, remove_pis=True))
    reader = RecordReader("T_NEW_CATALOG", True, read_header(header).defaults)
    with patch.object(cutter, "_READ_BYTES", chunk):
        delivery, entries, sources = read(data)
    assert [(piece.line, source) for piece, source in zip(delivery.pieces, sources, strict=True)] == expected
    assert entries == [
        finish(reader.read(one, line, 0)) for one, (line, _) in zip(transaction, expected, strict=True)
    ]


@settings(max_examples=40)
@given(files(), st.integers(5, 300))
def test_cutting_on_all_cores_gives_the_same_pieces_wherever_a_core_starts(file, segment):
    data, _ = file
    with patch.object(runs, "SEGMENT_BYTES", segment):
        assert read(data, cores=2).delivery.pieces == read(data, cores=1).delivery.pieces


def test_a_core_that_starts_among_commented_records_adds_none_of_them():
    gone, kept = ("\n".join(article(f"{name}{index}") for index in range(20)) for name in ("gone", "kept"))
    xml = catalogue(f"<!-- {gone} -->", kept)
    with patch.object(runs, "SEGMENT_BYTES", 1500):
        pieces = read(xml, cores=2).delivery.pieces
    assert [(piece.key, piece.line) for piece in pieces] == [
        (f"kept{index}", 25 + index) for index in range(20)
    ]


def test_any_chunk_boundary_gives_the_same_pieces():
    record = "<PRODUCT a='>'><SUPPLIER_PID><![CDATA[A]]></SUPPLIER_PID><!-- </PRODUCT> --></PRODUCT>"
    xml = catalogue(record, "<?a <PRODUCT> ?><PRODUCT/>", currency=None, languages=())
    xml = xml.replace("<BMECAT ", "<!DOCTYPE BMECAT [<!-- ]> -->]><BMECAT ")
    expected = read(xml).delivery.pieces
    for chunk in range(1, len(xml)):
        with patch.object(cutter, "_READ_BYTES", chunk):
            assert read(xml).delivery.pieces == expected


def test_a_byte_order_mark_beats_the_declared_encoding():
    xml = catalogue(article("Ø")).replace("UTF-8", "ISO-8859-1")
    assert only_entry(codecs.BOM_UTF8 + xml.encode()).key == "Ø"


def test_lines_are_true_far_into_a_file():
    xml = catalogue("\n" * 70_000 + article("A", details="\n<DELIVERY_TIME>soon</DELIVERY_TIME>"))
    entry = only_entry(re.sub("(?=<BMECAT )", "<!DOCTYPE BMECAT [<!ENTITY a 'b'>\n]>", xml))
    assert (entry.line, entry.flaws[0].line) == (70_006, 70_007)
