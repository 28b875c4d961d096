"""Find the data file in an upload, going by content and never by its name."""

import errno
import re
import shutil
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from datapool.errors import UnreadableFile

SEND_INSTEAD = "Send a BMEcat XML file, bare or in a ZIP archive."
_ZIP = (b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")
# zipfile unpacks bzip2 and LZMA without a bound on memory.
_COMPRESSIONS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGED = "The ZIP archive is damaged or cut off. Pack and send it again."
_UNUSUAL = "The ZIP archive uses an unusual compression. Pack it with Deflate."
_ROOT = re.compile(rb"<(?:[\w.-]++:)?BMECAT[\s>]", re.IGNORECASE)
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


def unpack(upload: Path, scratch: Path, max_bytes: int) -> Path:
    with upload.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if head.startswith(_ZIP):
        return _unzip(upload, scratch / "unpacked", max_bytes)
    if _is_xml(head):
        return upload
    if not head.lstrip(_BEFORE_TEXT):
        raise UnreadableFile("The file is empty. Export the catalogue again, and check its size.")
    what = next((name for mark, name in _OTHER_SIGNATURES.items() if head.startswith(mark)), "not XML")
    raise UnreadableFile(f"The file is {what}. {SEND_INSTEAD}")


def _is_xml(head: bytes) -> bool:
    return head.lstrip(_BEFORE_TEXT).startswith(b"<")


def _unzip(upload: Path, target: Path, max_bytes: int) -> Path:
    try:
        with zipfile.ZipFile(upload) as archive:
            member = _catalogue_in(archive)
            # zipfile never yields more than the declared size.
            if member.file_size > max_bytes:
                raise UnreadableFile(
                    f"{member.filename} unpacks to {member.file_size:,} bytes, over the limit of "
                    f"{max_bytes:,}. Split the catalogue, or ask the pool's operator to raise the limit."
                )
            with archive.open(member) as source, target.open("wb") as copy:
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
    return target


def _catalogue_in(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    members = [member for member in archive.infolist() if member.file_size and not _is_litter(member)]
    if any(member.flag_bits & _ENCRYPTED for member in members):
        raise UnreadableFile("The ZIP archive is protected by a password. Pack it again without one.")
    if any(member.filename in ("[Content_Types].xml", "mimetype") for member in members):
        raise UnreadableFile(f"The file is a spreadsheet or another Office document. {SEND_INSTEAD}")
    if any(member.compress_type not in _COMPRESSIONS for member in members):
        raise UnreadableFile(_UNUSUAL)
    catalogues = [member for member in members if _is_catalogue(archive, member)]
    if not catalogues:
        raise UnreadableFile(f"The ZIP archive holds no BMEcat file. {SEND_INSTEAD}")
    if len(catalogues) > 1:
        names = ", ".join(member.filename for member in catalogues[:5])
        raise UnreadableFile(f"The ZIP archive holds several catalogues ({names}). Send one at a time.")
    return catalogues[0]


def _is_litter(member: zipfile.ZipInfo) -> bool:
    path = PurePosixPath(member.filename)
    return "__MACOSX" in path.parts or path.name.startswith("._")


def _is_catalogue(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    with archive.open(member) as file:
        head = file.read(_HEAD_BYTES)
    text = head.replace(b"\x00", b"")
    # A schema's documentation may quote the root element.
    return _is_xml(head) and bool(_ROOT.search(text)) and not re.search(rb"<\w++:schema\s", text)
