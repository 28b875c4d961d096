"""Sort an upload's files into data, parameters.xml and the rest, going by their content."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from datapool.errors import UnreadableFile
from datapool.formats import archives, bmecat
from datapool.formats.archives.extraction import Extraction
from datapool.formats.archives.member import Member, listed
from datapool.formats.delivery import Delivery
from datapool.formats.enclosures import Enclosures
from datapool.formats.recognition import BEFORE_TEXT, Data, Format, is_schema, is_xml, with_root
from datapool.formats.tables import is_workbook
from datapool.phrases import say
from datapool.settings import Settings

SEND_INSTEAD = say(
    "Send BMEcat or ETIM xChange, bare or in an archive. PAB always comes in an archive. For a spreadsheet "
    "or a format of your own, add a channel, or fill in the template."
)
MAX_PARAMETER_BYTES = 64 * 1024
# Each is held open.
MAX_DATA_FILES = 500

_has_parameters_root = with_root("UCProcessParameters")
_PARAMETERS_NAME = re.compile(r"parameters?\.xml", re.IGNORECASE)
# By name: an Office document is a ZIP archive too, and a broken file's content says nothing.
_ARCHIVE_NAME = re.compile(r"\.(zip|7z|t?gz|tar|rar|bz2|xz)$", re.IGNORECASE)
_DATA_NAME = re.compile(r"\.(xml|json)$", re.IGNORECASE)
_TABLE_NAME = re.compile(r"\.(csv|tsv|txt|xlsx?|ods)$", re.IGNORECASE)
_SCHEMA_NAME = re.compile(r"\.(xsd|dtd)$", re.IGNORECASE)
_OTHER_SIGNATURES = {
    b"%PDF": say("a PDF document"),
    b"\xd0\xcf\x11\xe0": say("an Office document"),
    b"\x89PNG": say("a picture"),
    b"\xff\xd8\xff": say("a picture"),
}


class Unpacked(NamedTuple):
    # None of it, if pictures and documents come alone.
    data: list[Data]
    parameters: bytes | None = None
    # None for a bare file, which cannot bring any.
    enclosures: Enclosures | None = None


def unpack(
    upload: Path, scratch: Path, settings: Settings, formats: Sequence[Format], otherwise: Format | None
) -> Unpacked:
    bare = Member("", upload)
    if (kind := archives.kind_of(bare.head())) and not is_workbook(upload):
        archive = archives.extract(upload, kind, scratch, settings)
        if archive.kind != "gzip":
            return _sort(archive, formats, otherwise)
        [bare] = archive.members
        if (inner := archives.kind_of(bare.head())) and not is_workbook(bare.path):
            raise archive.refusal(
                say("holds a {inner} archive, and an archive in an archive is not opened.", inner=inner)
            )
    return Unpacked([_bare(bare, [*formats, otherwise] if otherwise else formats)])


def _bare(file: Member, formats: Sequence[Format]) -> Data:
    if found := next((data for one in formats for data in one.find([file])), None):
        return found
    head = file.head()
    if is_xml(head):
        # That reader says what the root is instead, or where the XML breaks.
        return Data([file], partial(bmecat.open_catalogue, file.path))
    if not head.lstrip(BEFORE_TEXT):
        raise UnreadableFile(say("The file is empty. Export the catalogue again, and check its size."))
    if is_workbook(file.path):
        raise UnreadableFile(
            say("The file is {kind}. {advice}", kind=say("a spreadsheet"), advice=SEND_INSTEAD)
        )
    known = (name for mark, name in _OTHER_SIGNATURES.items() if head.startswith(mark))
    kind = next(known, say("in no format that the pool reads"))
    raise UnreadableFile(say("The file is {kind}. {advice}", kind=kind, advice=SEND_INSTEAD))


def _sort(archive: Extraction, formats: Sequence[Format], otherwise: Format | None) -> Unpacked:
    members = sorted(archive.members)
    by_format = [found for one in formats if (found := one.find(members))]
    if len(by_format) > 1:
        examples = listed([found[0].members[0] for found in by_format])
        raise archive.refusal(
            say("holds data in different formats ({examples}). Send one format at a time.", examples=examples)
        )
    data = by_format[0] if by_format else otherwise.find(members) if otherwise else []
    if len(data) > MAX_DATA_FILES:
        raise archive.refusal(
            say("holds over the limit of {limit} data files. Export larger ones.", limit=MAX_DATA_FILES)
        )
    taken = {member for one in data for member in one.members}
    rest = [member for member in members if member not in taken]
    parameters = list(filter(is_parameters, rest))
    given = _parameters(archive, parameters)
    rest = [one for one in rest if one not in parameters and not _SCHEMA_NAME.search(one.name)]
    if empty := [one for one in rest if not one.path.stat().st_size and _may_hold_records(one)]:
        raise archive.refusal(
            say("holds an empty data file ({files}). Export it again, or leave it out.", files=listed(empty))
        )
    rest = [one for one in rest if one.path.stat().st_size]
    if not data and all(is_archive(one) or looks_like_data(one) for one in rest):
        raise unread(rest)
    return Unpacked(data, given, Enclosures(rest, taken))


def _parameters(archive: Extraction, found: list[Member]) -> bytes | None:
    if not found:
        return None
    if len(found) > 1:
        raise archive.refusal(say("holds several parameter files ({files}). Keep one.", files=listed(found)))
    if found[0].path.stat().st_size > MAX_PARAMETER_BYTES:
        raise UnreadableFile(
            say(
                "{name} is over the limit of {limit:,} bytes. Keep only its settings.",
                name=found[0].name,
                limit=MAX_PARAMETER_BYTES,
            )
        )
    return found[0].path.read_bytes()


def is_parameters(member: Member) -> bool:
    """By its name, a broken one is refused and not passed over."""
    return bool(_PARAMETERS_NAME.fullmatch(member.file_name) or _has_parameters_root(member.head()))


def is_archive(member: Member) -> bool:
    return bool(_ARCHIVE_NAME.search(member.name) and archives.kind_of(member.head()))


def looks_like_data(member: Member) -> bool:
    return bool(_DATA_NAME.search(member.name) or _TABLE_NAME.search(member.name))


def _may_hold_records(member: Member) -> bool:
    named_so = _DATA_NAME.search(member.name) or _ARCHIVE_NAME.search(member.name)
    return bool(named_so) and not is_schema(member.head())


def refuse_unread_data(delivery: Delivery, unused: Iterable[Member]) -> None:
    """To pass over what was meant as data would publish half a delivery."""
    meant = set(filter(_may_hold_records, unused))
    # A record that is refused, or whose media are skipped, still shows that a file is a document.
    for piece in delivery.pieces:
        if not meant or not delivery.enclosures:
            break
        product = delivery.read(piece)[0].product
        for media in product.record.media if product else ():
            if found := delivery.enclosures.first_fit(media.source, media.file_name):
                meant.difference_update(found[1].members)
    if any(map(is_archive, meant)):
        raise unread(sorted(meant))
    if meant:
        raise UnreadableFile(
            say(
                "The archive holds what is neither a catalogue that the pool reads nor a file that a "
                "product names ({files}). Export it again, or leave it out.",
                files=listed(sorted(meant)),
            )
        )


def unread(members: list[Member]) -> UnreadableFile:
    """For files that were perhaps meant as the data."""
    if inner := list(filter(is_archive, members)):
        return UnreadableFile(
            say(
                "The archive holds another archive ({files}), and an archive in an archive is not "
                "opened. Put its files in the outer one.",
                files=listed(inner),
            )
        )
    only = say(", only {files}", files=listed(members)) if members else ""
    return UnreadableFile(
        say(
            "The archive holds no catalogue that the pool reads{only}. {advice}",
            only=only,
            advice=SEND_INSTEAD,
        )
    )
