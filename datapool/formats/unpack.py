"""Find the data file in an upload, going by content and never by its name, and any parameters.xml."""

import errno
import re
import shutil
import zipfile
import zlib
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from datapool.errors import UnreadableFile
from datapool.formats import bmecat
from datapool.formats.archives.member import Member
from datapool.formats.recognition import Data, FileSet, OneFile
from datapool.settings import Settings

SEND_INSTEAD = "Send a BMEcat XML file, bare or in a ZIP archive."
MAX_PARAMETER_BYTES = 64 * 1024
_ZIP = (b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")
# zipfile unpacks bzip2 and LZMA without a bound on memory.
_COMPRESSIONS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGED = "The ZIP archive is damaged or cut off. Pack and send it again."
_UNUSUAL = "The ZIP archive uses an unusual compression. Pack it with Deflate."
_ROOT = re.compile(rb"<(?:[\w.-]++:)?(?:(BMECAT)[\s>]|UCProcessParameters[\s/>])", re.IGNORECASE)
_PARAMETERS_NAME = re.compile(r"(?:^|[/\\])parameters?\.xml$", re.IGNORECASE)
_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)", re.DOTALL)
_ENCRYPTED = 0x1
_OTHER_SIGNATURES = {
    b"%PDF": "a PDF document",
    b"7z\xbc\xaf": "a 7z archive",
    b"\x1f\x8b": "a gzip archive",
    b"Rar!": "a RAR archive",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}
# White space, byte order marks, and the zero bytes of UTF-16.
_BEFORE_TEXT = b" \t\r\n\xef\xbb\xbf\xff\xfe\x00"
_HEAD_BYTES = 64 * 1024


class Unpacked(NamedTuple):
    data: Data
    parameters: bytes | None = None


def unpack(upload: Path, scratch: Path, settings: Settings, formats: list[OneFile | FileSet]) -> Unpacked:
    head = Member("", upload).head()
    if head.startswith(_ZIP):
        return _unzip(upload, scratch, settings.max_unpacked_bytes, formats)
    if found := [data for one in formats for data in one.find([Member("", upload)])]:
        return Unpacked(found[0])
    if _is_xml(head):
        return Unpacked(Data([], partial(bmecat.open_catalogue, upload)))
    if not head.lstrip(_BEFORE_TEXT):
        raise UnreadableFile("The file is empty. Export the catalogue again, and check its size.")
    what = next((name for mark, name in _OTHER_SIGNATURES.items() if head.startswith(mark)), "not XML")
    raise UnreadableFile(f"The file is {what}. {SEND_INSTEAD}")


def _is_xml(head: bytes) -> bool:
    return head.lstrip(_BEFORE_TEXT).startswith(b"<")


def _unzip(upload: Path, scratch: Path, max_bytes: int, formats: list[OneFile | FileSet]) -> Unpacked:
    try:
        with zipfile.ZipFile(upload) as archive:
            roles = _roles(archive)
            parameters, others = _parameters(archive, roles["parameters"]), roles["data"] + roles["other"]
            if sum(member.file_size for member in others) > max_bytes:
                raise UnreadableFile(f"The ZIP archive unpacks to over the limit of {max_bytes:,}.")
            members = [Member(one.filename, scratch / str(number)) for number, one in enumerate(others)]
            for one, member in zip(others, members, strict=True):
                with archive.open(one) as source, member.path.open("wb") as copy:
                    shutil.copyfileobj(source, copy, 1 << 20)
    except NotImplementedError:
        raise UnreadableFile(_UNUSUAL) from None
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError):
        raise UnreadableFile(_DAMAGED) from None
    except OSError as error:
        # A damaged directory can point before the start of the file. A full disk is not the file's fault.
        if error.errno == errno.EINVAL:
            raise UnreadableFile(_DAMAGED) from None
        raise
    return Unpacked(_the_catalogue([data for one in formats for data in one.find(members)]), parameters)


def _roles(archive: zipfile.ZipFile) -> dict[str, list[zipfile.ZipInfo]]:
    members = [member for member in archive.infolist() if not _is_litter(member)]
    if any(member.flag_bits & _ENCRYPTED for member in members):
        raise UnreadableFile("The ZIP archive is protected by a password. Pack it again without one.")
    if any(member.filename in ("[Content_Types].xml", "mimetype") for member in members):
        raise UnreadableFile(f"The file is a spreadsheet or another Office document. {SEND_INSTEAD}")
    if any(member.compress_type not in _COMPRESSIONS for member in members):
        raise UnreadableFile(_UNUSUAL)
    roles: dict[str, list[zipfile.ZipInfo]] = {"data": [], "parameters": [], "other": []}
    for member in members:
        roles[_role(archive, member)].append(member)
    return roles


def _the_catalogue(catalogues: list[Data]) -> Data:
    if not catalogues:
        raise UnreadableFile(f"The ZIP archive holds no BMEcat file. {SEND_INSTEAD}")
    if len(catalogues) > 1:
        names = ", ".join(data.members[0].name for data in catalogues[:5])
        raise UnreadableFile(f"The ZIP archive holds several catalogues ({names}). Send one at a time.")
    return catalogues[0]


def _parameters(archive: zipfile.ZipFile, found: list[zipfile.ZipInfo]) -> bytes | None:
    if not found:
        return None
    if len(found) > 1:
        names = ", ".join(member.filename for member in found[:5])
        raise UnreadableFile(f"The ZIP archive holds several parameter files ({names}). Keep one.")
    if found[0].file_size > MAX_PARAMETER_BYTES:
        raise UnreadableFile(
            f"{found[0].filename} is over the limit of {MAX_PARAMETER_BYTES:,} bytes. Keep only its settings."
        )
    with archive.open(found[0]) as file:
        return file.read(MAX_PARAMETER_BYTES)


def _is_litter(member: zipfile.ZipInfo) -> bool:
    """An empty parameters.xml is not: its settings have been lost."""
    path = PurePosixPath(member.filename)
    empty = not member.file_size and not _PARAMETERS_NAME.search(member.filename)
    return empty or "__MACOSX" in path.parts or path.name.startswith("._")


def _role(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> str:
    with archive.open(member) as file:
        head = file.read(_HEAD_BYTES)
    text = _COMMENT.sub(b"", head.replace(b"\x00", b"")) if _is_xml(head) else b""
    # A schema's documentation may quote the root element.
    if (root := _ROOT.search(text)) and not re.search(rb"<\w++:schema\s", text):
        return "data" if root[1] else "parameters"
    # By its name, a broken one is refused and not passed over.
    return "parameters" if _PARAMETERS_NAME.search(member.filename) else "other"
