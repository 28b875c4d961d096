import gzip
import io
import random
import stat
import tarfile
import tracemalloc
import unicodedata
import zipfile

import py7zr
import pytest

from datapool.errors import UnreadableFile
from datapool.formats import open_delivery
from datapool.settings import Settings
from tests.catalogues import article, catalogue
from tests.formats.reading import only_entry, read, refusal
from tests.parcels import packed, seven_zipped, tarred

PLAIN = catalogue(article("A"))
each_kind = pytest.mark.parametrize("pack", [packed, seven_zipped, tarred])


def marked_encrypted(archive):
    marked = bytearray(archive)
    marked[archive.index(b"PK\x01\x02") + 8] |= 1
    return bytes(marked)


def gzipped(content):
    return gzip.compress(content.encode() if isinstance(content, str) else content, mtime=0)


def enclosed(upload):
    return [member.name for member in read(upload).delivery.enclosures.members]


@each_kind
@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16"])
def test_the_catalogue_is_found_by_its_content(pack, encoding):
    members = {
        "__MACOSX/export/copy.xml": PLAIN,
        "export/data/Katalog März.txt": PLAIN.replace("UTF-8", encoding).encode(encoding),
        "export/._copy.xml": PLAIN,
        ".DS_Store": b"\0\0\0\1Bud1",
        "pictures/THUMBS.DB": b"\xd0\xcf",
        "pictures/Desktop.ini": "[.ShellClassInfo]",
        "pictures/a.jpg": b"\xff\xd8\xff",
        "pictures/empty.jpg": "",
        "parameters.xml": "<UCProcessParameters xmlns:bmecat='urn:a'/>",
        "bmecat.dtd": "<!-- see urn:bmecat --><!ELEMENT BMECAT ANY>",
        "bmecat.xsd": "<xsd:schema\n xmlns:xsd='urn:a'><!-- <BMECAT> --></xsd:schema>",
    }
    assert only_entry(pack(members)) == only_entry(PLAIN)
    assert enclosed(pack(members)) == ["pictures/a.jpg"]


def test_gzip_and_plain_tar():
    assert only_entry(gzipped(PLAIN)) == only_entry(tarred({"a": PLAIN}, "w")) == only_entry(PLAIN)


@pytest.mark.parametrize(
    ("upload", "words"),
    [
        (b"", "The file is empty"),
        (b"\xef\xbb\xbf\r\n", "The file is empty"),
        (b"PKZ;price\n1;2", "in no format that the pool reads"),
        (b"1A-100       8712345000011", "PAB always comes in an archive"),
        (b"%PDF-1.7", "a PDF document"),
        (gzipped(b"%PDF-1.7"), "a PDF document"),
        (b"Rar!\x1a\x07", "The RAR archive is of a kind that the pool does not open"),
        (packed({}), "holds no catalogue"),
        (packed({"a.csv": "a;b", "b.xml": "<html/>"}), "no catalogue that the pool reads, only a.csv, b.xml"),
        (packed({"a.xml": PLAIN, "b.xml": ""}), "an empty data file (b.xml)"),
        (packed({"[Content_Types].xml": "<Types/>"}), "a spreadsheet"),
        (packed({"in.7z": seven_zipped({"a.xml": PLAIN})}), "another archive (in.7z)"),
        (gzipped(packed({"a.xml": PLAIN})), "holds a ZIP archive, and an archive in an archive"),
        (marked_encrypted(packed({"a.xml": PLAIN})), "ZIP archive is protected by a password"),
        (seven_zipped({"a": PLAIN}, password="x"), "7z archive is protected by a password"),
        (seven_zipped({"a": PLAIN}, password="x", header_encryption=True), "protected by a password"),
        (packed({"a.xml": PLAIN}, zipfile.ZIP_BZIP2), "Pack it with Deflate"),
        (seven_zipped({"a": PLAIN}, filters=[{"id": py7zr.FILTER_DEFLATE}]), "LZMA2, no filter"),
        (packed({"a.xml": PLAIN[:-20]}), "breaks on line 6"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_catalogue_is_named(upload, words):
    assert words in str(refusal(upload))


@pytest.mark.parametrize("pack", [packed, seven_zipped, tarred, lambda members: gzipped(members["b"] * 2)])
def test_the_unpacked_size_has_a_limit(pack):
    upload = pack({"a.xml": PLAIN, "b": bytes(1000)})
    assert "over the limit of 1,200 bytes" in str(refusal(upload, max_unpacked_bytes=1200))


@each_kind
def test_the_number_of_members_has_a_limit(pack):
    upload = pack({"a.xml": PLAIN} | {f"{number}.jpg": "x" for number in range(20)})
    assert "over the limit of 20 files" in str(refusal(upload, max_archive_members=20))
    assert read(upload, max_archive_members=21).entries


@each_kind
def test_one_record_has_a_limit_in_an_archive_too(pack):
    assert "over the limit of 200 bytes" in str(refusal(pack({"a.xml": PLAIN}), max_record_bytes=200))


def test_a_7z_is_unpacked_in_flat_memory(tmp_path):
    chance, quick = random.Random(1), [{"id": py7zr.FILTER_LZMA2, "preset": 0}]
    members = {f"{number}.jpg": chance.randbytes(50_000) for number in range(600)}
    members |= {"a.xml": PLAIN, "blank.tif": bytes(40_000_000)}
    (upload := tmp_path / "upload").write_bytes(seven_zipped(members, filters=quick))
    tracemalloc.start()
    try:
        with open_delivery(upload, Settings()) as delivery:
            peak = tracemalloc.get_traced_memory()[1]
            assert all(one.path.read_bytes() == members[one.name] for one in delivery.enclosures.members)
    finally:
        tracemalloc.stop()
    assert peak < 25_000_000


@pytest.mark.parametrize("pack", [packed, tarred])
def test_a_name_is_never_a_path(pack, tmp_path):
    names = [f"{tmp_path}/a.jpg", f"../../../..{tmp_path}/b.jpg", "..\\pictures\\c.jpg"]
    found = enclosed(pack({"../a.xml": PLAIN} | dict.fromkeys(names, "x")))
    assert "pictures/c.jpg" in found and len(found) == 3
    assert not list(tmp_path.iterdir())


def test_links_and_devices_are_ignored(tmp_path):
    (own := tmp_path / "own.txt").write_text("not in the archive")
    tar = io.BytesIO(tarred({"a.xml": PLAIN}, "w"))
    with tarfile.open(fileobj=tar, mode="a") as archive:
        for kind in (tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.CHRTYPE, tarfile.FIFOTYPE):
            entry = tarfile.TarInfo("b.jpg")
            entry.type, entry.linkname = kind, str(own)
            archive.addfile(entry)
    with zipfile.ZipFile(zipped := io.BytesIO(packed({"a.xml": PLAIN})), "a") as archive:
        entry = zipfile.ZipInfo("b.jpg")
        entry.external_attr = stat.S_IFLNK << 16
        archive.writestr(entry, str(own))
    (link := tmp_path / "b.jpg").symlink_to(own.name)
    with py7zr.SevenZipFile(seven := io.BytesIO(), "w") as archive:
        archive.write(link, "b.jpg")
        archive.writestr(PLAIN, "a.xml")
    assert [enclosed(upload.getvalue()) for upload in (tar, zipped, seven)] == [[], [], []]


@pytest.mark.parametrize("encoding", ["utf-8", "cp850", "cp1252"])
def test_a_name_is_found_in_any_encoding(encoding):
    name = "Bilder\\Größe.JPG"
    spelt = (unicodedata.normalize("NFD", name) if encoding == "utf-8" else name).encode(encoding)
    zipped = packed({"a.xml": PLAIN, "#" * len(spelt): "x"}).replace(b"#" * len(spelt), spelt)
    tar = tarred({"a.xml": PLAIN, name: "x"}, format=tarfile.GNU_FORMAT, encoding=encoding)
    for upload in (zipped, tar):
        assert read(upload).delivery.enclosures.member("bilder/größe.jpg")


@pytest.mark.parametrize("pack", [packed, seven_zipped, tarred, lambda members: gzipped(members["a.xml"])])
def test_an_archive_cut_off_at_any_byte(pack):
    archive = pack({"a.xml": PLAIN})
    for length in range(4, len(archive)):
        assert "damaged or cut off" in str(refusal(archive[:length]))


def test_a_tar_cut_off_between_its_files():
    archive = tarred({"a.xml": PLAIN, "b.xml": PLAIN}, "w")
    assert "damaged or cut off" in str(refusal(archive[: archive.index(b"b.xml")]))


@each_kind
def test_a_damaged_byte_anywhere_is_harmless_or_explained(pack):
    archive, expected = pack({"a.xml": PLAIN}), read(PLAIN).entries
    for place in range(4, len(archive)):
        for byte in (0, 255):
            try:
                entries = read(archive[:place] + bytes([byte]) + archive[place + 1 :]).entries
            except UnreadableFile as error:
                assert " archive" in str(error)
            else:
                assert entries == expected


def test_a_hard_link_in_a_tar_is_a_copy():
    tar = io.BytesIO(tarred({"a.xml": PLAIN, "a.jpg": "x" * 9000}, "w"))
    with tarfile.open(fileobj=tar, mode="a") as archive:
        for name in ("b.jpg", "c.jpg"):
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = tarfile.LNKTYPE, "a.jpg"
            archive.addfile(entry)
    assert enclosed(tar.getvalue()) == ["a.jpg", "b.jpg", "c.jpg"]
    assert "over the limit" in str(refusal(tar.getvalue(), max_unpacked_bytes=25_000))
