"""Gives a file's record sets and columns the names that a stored layout has for them."""

from dataclasses import replace

from datapool.formats.tables.layout import Layout, RecordSet, folded
from datapool.formats.tables.table import Table


def bind(tables: dict[str, Table], layout: Layout) -> dict[str, Table]:
    """What the layout lacks keeps its own name."""
    bound = _record_sets(tables, layout)
    names = {name: record_set.name for name, record_set in bound.items()}
    # A namesake that was passed over must not pose as the layout's.
    taken = set(names.values())
    names |= {name: f"{name} (2)" if name in taken else name for name in tables if name not in bound}
    renamed = {
        names[name]: replace(
            table,
            columns=spelt_as(table.columns, bound[name]) if name in bound else table.columns,
            parent=table.parent and names[table.parent],
            decimal_mark=layout.decimal_mark,
            date_order=layout.date_order,
        )
        for name, table in tables.items()
    }
    for record_set in bound.values():
        _attach(renamed[record_set.name], record_set.parent, renamed)
    # Rows that lie beside their parent's, and not within them, belong to nobody.
    adrift = {one.name for one in bound.values() if one.parent in renamed and not renamed[one.name].parent}
    return {name: table for name, table in renamed.items() if name not in adrift}


def _attach(table: Table, parent: str | None, tables: dict[str, Table]) -> None:
    """To the layout's parent, past any level that the file has added. If it lies in no such, to none."""
    while table.parent and table.parent != parent:
        between = tables[table.parent]
        outer = between.parents
        table.parent = between.parent
        table.parents = None if outer is None else [outer[row] for row in table.parents or ()]


def _record_sets(tables: dict[str, Table], layout: Layout) -> dict[str, RecordSet]:
    """By name, or else by their columns where that leaves no doubt."""
    if len(tables) == len(layout.record_sets) == 1:
        return dict(zip(tables, layout.record_sets, strict=True))
    stored = {folded(record_set.name): record_set for record_set in layout.record_sets}
    named = {name: stored.pop(folded(name)) for name in tables if folded(name) in stored}
    # `Sheet1` may have become a cover sheet.
    loose = [one for name, one in named.items() if one.columns and not _shared(tables[name], one)]
    bound = {name: one for name, one in named.items() if one not in loose}
    free = [*stored.values(), *loose]
    fits = [
        (name, one)
        for name in tables
        if name not in bound
        for one in free
        if _shared(tables[name], one) > 0.5
    ]
    for name, one in fits:
        if sum(other_name == name or other is one for other_name, other in fits) == 1:
            bound[name] = one
    return {name: one for name, one in named.items() if one not in bound.values()} | bound


def _shared(table: Table, record_set: RecordSet) -> float:
    """The share of the stored columns that the table has."""
    names = set(map(folded, table.columns))
    return sum(folded(column.name) in names for column in record_set.columns) / (len(record_set.columns) or 1)


def spelt_as(columns: list[str], record_set: RecordSet) -> list[str]:
    """XML and JSON can have both `id` and `ID`, so the same spelling goes first."""
    own, stored = set(columns), {column.name for column in record_set.columns}
    spellings = {folded(name): name for name in sorted(stored - own)}
    return [name if name in stored else spellings.pop(folded(name), name) for name in columns]
