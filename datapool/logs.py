"""The log: readable lines, or one JSON object a line. Each says what it is about, and holds no secret."""

import logging
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

import msgspec

from datapool.settings import Settings

# The pool logs none of these, but a library's message may quote a request, an address or a row.
_SECRET = re.compile(
    r"""
    (?<=link=)[\w.%-]+ | (?<=link%3D)[\w.%-]+
    | \b(?:dp|whsec)_[\w+/=]{32,}
    | (?<=://)[^\s/:]*:\S*(?=@) | (?<=password=)[^\s&]+
    | (?<=Failing\ row\ contains\ ).* | (?<=\)=\().*(?=\)\ already\ exists)
    """,
    re.VERBOSE,
)

_about: ContextVar[Mapping[str, object]] = ContextVar("about")


def log_to(handler: logging.Handler, settings: Settings) -> None:
    handler.setFormatter(Lines(settings))
    logging.basicConfig(handlers=[handler])
    logging.captureWarnings(True)
    logging.getLogger("datapool").setLevel(logging.INFO)


@contextmanager
def about(**fields: object) -> Iterator[None]:
    """Each line logged in the block has these fields, and so has one about an exception that leaves it."""
    token = _about.set({**_about.get({}), **fields})
    try:
        yield
    except BaseException as error:
        vars(error).setdefault("about", _about.get())
        raise
    finally:
        _about.reset(token)


class Lines(logging.Formatter):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._as_json = settings.log_format == "json"

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        fields = {**_about.get({}), **getattr(sys.exception(), "about", {})}
        message = _SECRET.sub("***", record.getMessage())
        trace = _SECRET.sub("***", self.formatException(record.exc_info)) if record.exc_info else None
        if self._as_json:
            head = {"time": time, "level": record.levelname.lower(), "logger": record.name}
            line = {**head, "process": record.process, "message": _encodable(message), **fields}
            return msgspec.json.encode(line | {"exception": _encodable(trace)} if trace else line).decode()
        subject = "".join(f" {name}={value}" for name, value in fields.items())
        text = "\n".join(
            filter(None, (f"{time} {record.levelname} {record.name}{subject}: {message}", trace))
        )
        # So that nobody's text can pass for a line of its own.
        return "\n    ".join(text.splitlines())


def _encodable(text: str) -> str:
    """A file's name may hold bytes that are not UTF-8."""
    return text.encode(errors="backslashreplace").decode()
