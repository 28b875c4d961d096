"""Which new column to propose for one that is gone."""

from collections.abc import Iterable

from datapool.formats.tables.schema import SchemaChange, likely_renames
from datapool.plans.suggestions.headers import mentions, read_header
from datapool.plans.suggestions.prices import PURCHASE


def proposed_renames(changes: Iterable[SchemaChange]) -> dict[str, str]:
    return {old: new for old, new in likely_renames(changes).items() if _may_become(old, new)}


def _may_become(old: str, new: str) -> bool:
    """Not if the headers name different things, or if the new one may be a price that is not for all."""
    before, after = read_header(old), read_header(new)
    differs = before.meaning and after.meaning not in (None, before.meaning) and not after.vague
    return not differs and (_is_private(old) or not _is_private(new))


def _is_private(name: str) -> bool:
    return read_header(name).meaning == PURCHASE or mentions("purchase", name) or mentions("no_price", name)
