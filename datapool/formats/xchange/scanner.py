"""Walk a JSON file of any size through a small window. msgspec finds where each value ends."""

import codecs
import re
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO, NamedTuple, NoReturn, TypeVar

import msgspec

from datapool.errors import UnreadableFile
from datapool.phrases import Phrase, say

T = TypeVar("T")

WINDOW_BYTES = 1024**2
MAX_DEPTH = 256
# As much of a record's start as it shares with the next, such as {"ProductIdentification
_JOINT_BYTES = 24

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
    return _NUL.sub(rb"\1\\u0020", source) if b"\\" in source and b"\\u0000" in source else source


def parse(source: bytes, line: int, decode: Callable[[bytes], T]) -> T:
    try:
        return decode(source)
    except (UnicodeDecodeError, msgspec.DecodeError) as error:
        _require_utf_8(source, line)
        raise UnreadableFile(
            say(
                "What starts on line {line} is built wrongly: {error}. Follow the schema of ETIM xChange.",
                line=line,
                error=str(error),
            ),
            line,
        ) from None
    except RecursionError:
        raise too_deep(line) from None


def _require_utf_8(source: bytes, line: int) -> None:
    try:
        source.decode()
    except UnicodeDecodeError as error:
        line += source.count(b"\n", 0, error.start)
        raise UnreadableFile(
            say("The text on line {line} is not UTF-8. Save the file as UTF-8.", line=line), line
        ) from None


def too_deep(line: int) -> UnreadableFile:
    return UnreadableFile(
        say(
            "What starts on line {line} is nested over the limit of {limit} levels.",
            line=line,
            limit=MAX_DEPTH,
        ),
        line,
    )


class Scanner:
    def __init__(self, file: BinaryIO, max_value_bytes: int) -> None:
        self._file, self._max_value_bytes = file, max_value_bytes
        self._window = file.read(len(codecs.BOM_UTF8))
        # The window's offset in the file, the place in the window, and up to where its lines are counted.
        self._start = self._at = self._counted = 0
        self._line, self._has_lines = 1, True
        if self._window == codecs.BOM_UTF8:
            self._at = len(self._window)

    @property
    def line(self) -> int:
        if self._has_lines:
            self._line += self._window.count(b"\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def members(self, name: str | Phrase) -> Iterator[str]:
        """The names in an object. The caller takes each one's value."""
        for _ in self._parts(name, b"{", b"}"):
            if self._peek() not in (b'"', b""):
                self._fail(say("expected a name in double quotes"))
            member: str = self.value()
            self._expect(b":")
            yield member

    def elements(self, name: str | Phrase) -> Iterator[None]:
        """The caller takes a value for each."""
        return self._parts(name, b"[", b"]")

    def records(self, name: str | Phrase, decode: Callable[[bytes], T]) -> Iterator[tuple[Span, T]]:
        """The objects in a list, each with what `decode` makes of it.

        A record usually ends where the last one did: before a comma and the same first name. If the bytes
        up to there decode, the guess was right, and they have been passed over only once.
        """
        joint, reach = b"", 0
        for _ in self.elements(name):
            self._peek()
            at, found = self._at, None
            if joint and (end := self._window.find(joint, at, at + reach) + 1):
                span = Span(without_nul(self._window[at:end]), self._start + at, self.line)
                try:
                    found = parse(span.source, span.line, decode)
                    self._at = end
                except UnreadableFile:
                    pass
            if found is None:
                span = self.span()
                found = parse(span.source, span.line, decode)
                following = self._window[self._at - 1 : self._at + 200]
                joint = following[: following.find(b'"') + _JOINT_BYTES] if b'"' in following else b""
            reach = min(4 * len(span.source), self._max_value_bytes)
            yield span, found

    def value(self) -> Any:
        source, _, line = self.span()
        return parse(source, line, decode_exactly)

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
        span = Span(without_nul(source), self._start + self._at, self.line)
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
            raise too_deep(self.line) from None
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
            while (following := self._peek()) == b",":
                self._at += 1
                yield
            if following and following != closing:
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
        rest = self._window[self._at :]
        if not (more := self._file.read(max(WINDOW_BYTES, len(rest)))):
            return False
        self._line, self._start = self.line, self._start + self._at
        self._window, self._at, self._counted = rest + more, 0, 0
        self._has_lines = b"\n" in self._window
        return True

    def _fail(self, cause: str | Phrase) -> NoReturn:
        raise UnreadableFile(
            say(
                "The JSON breaks on line {line}, at byte {number:,} of the file: {cause}. Mend it "
                "there, or export the catalogue again.",
                line=self.line,
                number=self._start + self._at + 1,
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
                number=self._start + self._at,
            ),
            self.line,
        )
