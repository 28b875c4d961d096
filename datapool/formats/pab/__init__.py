"""PAB 2.0: a product message, an article message or both, as fixed-width files."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from datapool.formats.delivery import Delivery, ProvisionType
from datapool.formats.pab.layouts import LAYOUTS, NOT_READ, PARTIES, PRODUCTS
from datapool.formats.pab.messages import Messages
from datapool.formats.pab.table import Table
from datapool.settings import Settings

_BUFFER_BYTES = 64 * 1024
_LAYOUTS = {layout.name.lower(): layout for layout in LAYOUTS}
_NOT_READ = {name.lower() for name in NOT_READ}
_NAMES = _LAYOUTS.keys() | _NOT_READ
# A document beside another format's catalogue could have these.
_COMMON_NAMES = {PRODUCTS.name.lower(), PARTIES.name.lower()}


def recognises(names: Iterable[str]) -> bool:
    """By the files' names without their folders, in any letter case."""
    given = {name.lower() for name in names}
    return bool(given & _NAMES - _COMMON_NAMES) or bool(given and given <= _NAMES)


@contextmanager
def open_messages(
    paths_by_name: Mapping[str, Path], overruled: ProvisionType | None, settings: Settings
) -> Iterator[Delivery]:
    with ExitStack() as files:
        tables: list[Table] = []
        for name, path in sorted(paths_by_name.items()):
            if layout := _LAYOUTS.get(name.lower()):
                file = files.enter_context(path.open("rb", buffering=_BUFFER_BYTES))
                tables.append(Table(layout, name, file, len(tables)))
        unread = [
            name for name, path in paths_by_name.items() if name.lower() in _NOT_READ and path.stat().st_size
        ]
        yield Messages(tables, unread, settings).as_delivery(overruled)
