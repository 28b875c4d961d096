"""Where in an upload something lies, as one number.

The lines of several data files are counted on through them, each file in a stretch of its own.
"""

from collections.abc import Sequence

_LINES_A_FILE = 10**11


def line_before(position: int) -> int:
    """What is added to the lines of the file at this position. The stretch before the first names no file."""
    return (position + 1) * _LINES_A_FILE


def locate(line: int | None, file_names: Sequence[str]) -> tuple[str | None, int | None]:
    stretch, own = divmod(line or 0, _LINES_A_FILE)
    return (file_names[stretch - 1], own or None) if 0 < stretch <= len(file_names) else (None, line)
