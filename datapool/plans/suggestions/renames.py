"""Which new column to propose for one that is gone."""

from collections.abc import Iterable

from datapool.formats.tables.schema import SchemaChange, likely_renames
from datapool.plans.suggestions.headers import mentions


def proposed_renames(changes: Iterable[SchemaChange]) -> dict[str, str]:
    """A purchase price is never proposed for what may be a public one."""
    likely = likely_renames(changes).items()
    return {old: new for old, new in likely if mentions("purchase", old) or not mentions("purchase", new)}
