"""A file's bytes as text."""

import re

from datapool.errors import UnreadableFile
from datapool.phrases import say

WINDOWS = "windows-1252"

# Python also has codecs that are no character sets.
_CODE_PAGE = re.compile(r"windows|cp\d|iso|latin|mac|koi|shift|euc|gb|big5", re.IGNORECASE)
# What UTF-8's accented letters, quotes and euro sign look like in Windows-1252.
_GARBLED = re.compile("Ã[¡-¿]|â[‚€][¬™œ“”]")  # noqa: RUF001


def decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text and its encoding. Unicode shows itself, so `encoding` only says what any other text is in."""
    # Importing it would slow down every command.
    from bs4.dammit import UnicodeDammit

    other = encoding if encoding and _CODE_PAGE.match(encoding) else WINDOWS
    decoded = UnicodeDammit(data, user_encodings=["utf-8", other])
    text, used = decoded.unicode_markup or "", decoded.original_encoding or ""
    marked = decoded.detector.sniffed_encoding
    expected = (marked,) if marked else ("utf-8", decoded.find_codec(other))
    misread = used not in expected or decoded.contains_replacement_characters
    if text and (
        misread or "\0" in text.rstrip("\0") or (not used.startswith("utf") and _GARBLED.search(text))
    ):
        raise UnreadableFile(
            say(
                "The file's text is not all in UTF-8, UTF-16 with a byte order mark or {encoding}. Save it "
                "as UTF-8, or set the channel's encoding.",
                encoding=other,
            )
        )
    return text, used
