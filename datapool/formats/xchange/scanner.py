"""Walk a JSON file of any size through a small window. msgspec finds where each value ends."""

import codecs
import re
from collections.abc import Callable, Iterator
from typing import BinaryIO, NamedTuple, NoReturn

import msgspec

from datapool.errors import UnreadableFile
from datapool.formats.nesting import too_deep
from datapool.phrases import Phrase, say
from datapool.settings import Settings

WINDOW_BYTES = 256 * 1024
# Bytes are searched for a number far quicker than for other bytes.
NEW_LINE, _BACKSLASH = b"\n\\"

# One record's end and the next one's start, such as },{"ProductIdentification
_JOINT = re.compile(rb'\}([ \t\r\n]*+,[ \t\r\n]*+)\{\s*+"\w{0,24}')
_SPACE = re.compile(rb"[ \t\r\n]*+")
_FAULT = re.compile(r"JSON is malformed: (.*) \(byte (\d+)\)")
_NUL = re.compile(rb"(?<!\\)((?:\\\\)*+)\\u0000")
_skip = msgspec.json.Decoder(msgspec.Raw).decode
# Fractions stay as they are spelt.
decode_exactly = msgspec.json.Decoder(float_hook=str).decode


class Span(NamedTuple):
    source: bytes
    offset: int
    line: int


def without_nul(source: bytes) -> bytes:
    """PostgreSQL's text cannot hold it. A space of the same length leaves all offsets true."""
    return _NUL.sub(rb"\1\\u0020", source) if _BACKSLASH in source and b"\\u0000" in source else source


def _require_utf_8(source: bytes, line: int) -> None:
    try:
        source.decode()
    except UnicodeDecodeError as error:
        line += source.count(b"\n", 0, error.start)
        raise UnreadableFile(
            say("The text on line {line} is not UTF-8. Save the file as UTF-8.", line=line), line
        ) from None


class Scanner:
    def __init__(self, file: BinaryIO, settings: Settings, start: int = 0) -> None:
        self._file = file
        self._max_value_bytes, self._max_depth = settings.max_record_bytes, settings.max_nesting_depth
        self.go_to(start, 1)
        if not start:
            self._window = file.read(len(codecs.BOM_UTF8))
            self._at = len(self._window) if self._window == codecs.BOM_UTF8 else 0

    def go_to(self, offset: int, line: int) -> None:
        self._window = b""
        # The window's offset in the file, the place in the window, and up to where its lines are counted.
        self._start, self._at, self._counted = self._file.seek(offset), 0, 0
        self._line = line

    @property
    def offset(self) -> int:
        return self._start + self._at

    def next_offset(self) -> int:
        """Of the next value."""
        self._peek()
        return self.offset

    @property
    def line(self) -> int:
        self._line += self._window.count(b"\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def members(self, name: str | Phrase) -> Iterator[str]:
        """The names in an object. The caller takes each one's value."""
        for _ in self._parts(name, b"{", b"}"):
            if self._peek() not in (b'"', b""):
                self._fail(say("expected a name in double quotes"))
            source, _, line = self.span()
            member: str = self.parse(without_nul(source), line, decode_exactly)
            self._expect(b":")
            yield member

    def elements(self, name: str | Phrase) -> Iterator[None]:
        """The caller takes a value for each."""
        return self._parts(name, b"[", b"]")

    def records[T](self, decode: Callable[[bytes], T], stop: int) -> Iterator[tuple[bytes, int, int, T]]:
        """The next value and those like it that follow before `stop`, each as a span and decoded.

        A record usually ends as the last one did: before a comma and the same first name. If the bytes
        up to there decode, the guess was right, and they have been passed over only once.
        """
        source, offset, line = self.span()
        yield source, offset, line, self.parse(source, line, decode)
        window, at, line, last = self._window, self._at, self.line, stop - self._start
        if not (found := _JOINT.match(window, at - 1)):
            return
        joint, gap, gap_lines = found[0], len(found[1]), found[1].count(b"\n")
        while (start := at + gap) < last:
            end = window.find(joint, start, start + 4 * len(source)) + 1
            if not 0 < end - start <= self._max_value_bytes:
                break
            try:
                decoded = decode(source := window[start:end])
            except UnicodeDecodeError, msgspec.DecodeError, RecursionError:
                break
            yield source, self._start + start, (line := line + gap_lines), decoded
            at, line = end, line + source.count(b"\n") if NEW_LINE in source else line
        self._at, self._counted, self._line = at, at, line

    def parse[T](self, source: bytes, line: int, decode: Callable[[bytes], T]) -> T:
        try:
            return decode(source)
        except (UnicodeDecodeError, msgspec.DecodeError) as error:
            _require_utf_8(source, line)
            raise UnreadableFile(
                say(
                    "What starts on line {line} is built wrongly: {error}. Follow the schema of ETIM "
                    "xChange.",
                    line=line,
                    error=str(error),
                ),
                line,
            ) from None
        except RecursionError:
            raise too_deep(line, self._max_depth) from None

    def pass_over(self, pattern: re.Pattern[bytes], stop: int) -> bool:
        """Goes on to the end of its next match. One that a window's end cuts in two is missed."""
        while self.offset < stop and self._peek():
            found = pattern.search(self._window, self._at)
            self._at = found.end() if found else len(self._window)
            if found:
                return True
        return False

    def takes(self, mark: bytes) -> bool:
        is_next = self._peek() == mark
        self._at += is_next
        return is_next

    def span(self) -> Span:
        self._peek()
        while (length := self._length()) is None and len(self._window) - self._at <= self._max_value_bytes:
            if not self._read_on():
                self._fail_as_cut_off()
        if length is None or length > self._max_value_bytes:
            raise UnreadableFile(
                say(
                    "The record on line {line} is over the limit of {limit:,} bytes. Check that it ends "
                    "where it should, or make it smaller.",
                    line=self.line,
                    limit=self._max_value_bytes,
                ),
                self.line,
            )
        source = self._window[self._at : self._at + length].rstrip()
        span = Span(source, self.offset, self.line)
        self._at += len(source)
        return span

    def end(self) -> None:
        if self._peek():
            self._fail(say("there is more after the catalogue's last }}"))

    def _length(self) -> int | None:
        """Of the next value with the white space after it, or None if it goes on past the window."""
        rest = memoryview(self._window)[self._at :]
        try:
            _skip(rest)
        except RecursionError:
            raise too_deep(self.line, self._max_depth) from None
        except msgspec.DecodeError as error:
            if fault := _FAULT.match(str(error)):
                cause, place = fault[1], int(fault[2])
                if cause == "trailing characters":
                    return place - 1
                if place < len(rest):
                    self._at += place
                    self._fail(cause)
        return None

    def _parts(self, name: str | Phrase, opening: bytes, closing: bytes) -> Iterator[None]:
        if self._peek() not in (opening, b""):
            shape = say("a list, in [ ]") if opening == b"[" else say("an object, in {{ }}")
            raise UnreadableFile(
                say(
                    "{name} on line {line} must be {shape}. Mend the export.",
                    name=name,
                    line=self.line,
                    shape=shape,
                ),
                self.line,
            )
        self._expect(opening)
        if self._peek() != closing:
            yield
            while self.takes(b","):
                yield
            if (following := self._peek()) and following != closing:
                self._fail(say("expected ',' or '{closing}'", closing=closing.decode()))
        self._expect(closing)

    def _expect(self, mark: bytes) -> None:
        if not (following := self._peek()):
            self._fail_as_cut_off()
        if following != mark:
            self._fail(say("expected '{mark}'", mark=mark.decode()))
        self._at += 1

    def _peek(self) -> bytes:
        """The next byte that is not white space. It is empty at the file's end."""
        while True:
            space = _SPACE.match(self._window, self._at)
            self._at = at = space.end() if space else self._at
            if at < len(self._window) or not self._read_on():
                return self._window[at : at + 1]

    def _read_on(self) -> bool:
        """Reading the window's rest again is quicker than joining it to what follows."""
        rest = len(self._window) - self._at
        self._file.seek(self.offset)
        if len(window := self._file.read(rest + max(WINDOW_BYTES, rest))) <= rest:
            return False
        self._line, self._start = self.line, self.offset
        self._window, self._at, self._counted = window, 0, 0
        return True

    def _fail(self, cause: str | Phrase) -> NoReturn:
        raise UnreadableFile(
            say(
                "The JSON breaks on line {line}, at byte {number:,} of the file: {cause}. Mend it "
                "there, or export the catalogue again.",
                line=self.line,
                number=self.offset + 1,
                cause=cause,
            ),
            self.line,
        )

    def _fail_as_cut_off(self) -> NoReturn:
        self._at = len(self._window)
        raise UnreadableFile(
            say(
                "The JSON stops on line {line}, after {number:,} bytes, so the file seems to be cut "
                "off. Export and send it again.",
                line=self.line,
                number=self.offset,
            ),
            self.line,
        )
