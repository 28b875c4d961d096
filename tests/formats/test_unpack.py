import gzip
import zipfile

import pytest

from datapool.errors import UnreadableFile
from tests.catalogues import article, catalogue
from tests.formats.reading import only_entry, read, refusal
from tests.parcels import packed

PLAIN = catalogue(article("A"))


def marked_encrypted(archive):
    marked = bytearray(archive)
    marked[archive.index(b"PK\x01\x02") + 8] |= 1
    return bytes(marked)


@pytest.mark.parametrize(
    "content", [PLAIN, PLAIN.replace("UTF-8", "UTF-16").encode("utf-16")], ids=["8", "16"]
)
def test_the_catalogue_is_found_by_its_content(content):
    members = {
        "export/": "",
        "export/data/Katalog März.txt": content,
        "__MACOSX/export/copy.xml": PLAIN,
        "export/._copy.xml": PLAIN,
        ".DS_Store": b"\0\0\0\1Bud1",
        "pictures/a.jpg": b"\xff\xd8\xff",
        "parameters.xml": "<UCProcessParameters xmlns:bmecat='urn:a'/>",
        "bmecat.dtd": "<!-- see urn:bmecat --><!ELEMENT BMECAT ANY>",
        "bmecat.xsd": "<xsd:schema\n xmlns:xsd='urn:a'><!-- <BMECAT> --></xsd:schema>",
    }
    assert only_entry(packed(members)) == only_entry(PLAIN)


@pytest.mark.parametrize(
    ("upload", "words"),
    [
        (b"", "The file is empty"),
        (b"\xef\xbb\xbf\r\n", "The file is empty"),
        (b"PKZ;price\n1;2", "The file is not XML"),
        (b"%PDF-1.7", "a PDF document"),
        (gzip.compress(PLAIN.encode(), mtime=0), "a gzip archive"),
        (packed({}), "holds no BMEcat file"),
        (packed({"a.csv": "a;b", "b.xml": "<html/>"}), "holds no BMEcat file"),
        (packed({"a.xml": PLAIN, "b/a.xml": PLAIN}), "several catalogues (a.xml, b/a.xml)"),
        (packed({"[Content_Types].xml": "<Types/>"}), "a spreadsheet"),
        (marked_encrypted(packed({"a.xml": PLAIN})), "protected by a password"),
        (packed({"a.xml": PLAIN}, zipfile.ZIP_BZIP2), "Pack it with Deflate"),
        (packed({"a.xml": PLAIN[:-20]}), "breaks on line 6"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_one_catalogue_is_named(upload, words):
    assert words in str(refusal(upload))


def test_the_unpacked_size_has_a_limit():
    assert "over the limit of 100." in str(refusal(packed({"a.xml": PLAIN}), max_unpacked_bytes=100))


def test_an_archive_cut_off_at_any_byte():
    archive = packed({"a.xml": PLAIN})
    for length in range(4, len(archive)):
        assert "damaged or cut off" in str(refusal(archive[:length]))


def test_a_damaged_byte_anywhere_is_harmless_or_explained():
    archive, expected = packed({"a.xml": PLAIN}), read(PLAIN).entries
    for place in range(len(archive)):
        for byte in (0, 255):
            try:
                entries = read(archive[:place] + bytes([byte]) + archive[place + 1 :]).entries
            except UnreadableFile as error:
                assert "ZIP archive" in str(error) or "limit" in str(error)
            else:
                assert entries == expected
