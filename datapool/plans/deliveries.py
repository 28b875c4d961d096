"""A supplier's own file on its way to a delivery: compile, cut, match."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast, get_args

from datapool.errors import UnreadableFile
from datapool.formats.delivery import ColumnChanges, Delivery, Matched, ProvisionType, Removal
from datapool.formats.tables import Table, format_of, found_layout, read_tables, schema
from datapool.formats.tables.layout import Layout
from datapool.phrases import phrase_of, say
from datapool.plans.compiling import CompiledPlan, Compiler
from datapool.plans.cutting import cut
from datapool.plans.master import Master, NoMaster
from datapool.plans.matching import holders, match
from datapool.plans.model import TransferPlan
from datapool.plans.reading import Reader
from datapool.plans.suggestions.renames import proposed_renames
from datapool.records.entry import Flaw
from datapool.records.model import AnyRecord, Kind, Product, kind_of
from datapool.scripts import ScriptError, World
from datapool.settings import Settings


@dataclass(frozen=True)
class Planning:
    """All that a plan's run depends on besides its file."""

    world: World
    transfer_plan: TransferPlan | None = None
    master: Master = field(default_factory=NoMaster)
    # For columns that the file lacks, the ones to read in their place.
    renames: Mapping[str, str] = field(default_factory=dict)
    # A preview reads only so many records of each plan.
    limit: int | None = None
    # Columns that nobody expects a plan to read.
    informative: Collection[str] = ()


def compiled(transfer_plan: TransferPlan, planning: Planning, tables: Mapping[str, Table]) -> Compiler:
    compiler = Compiler(transfer_plan, planning.world, tables, planning.renames)
    if compiler.problems:
        problem = compiler.problems[0].spelt(transfer_plan)
        raise UnreadableFile(say("The channel's transfer plan cannot run. {problem}", problem=problem))
    return compiler


def planned(
    path: Path,
    transfer_plan: TransferPlan,
    planning: Planning,
    overruled: ProvisionType | None,
    settings: Settings,
) -> Delivery:
    layout = transfer_plan.layout
    assert layout
    if not transfer_plan.plans:
        raise UnreadableFile(
            say("The channel has no plan yet. Make one in its editor, and send the file again.")
        )
    tables = read_tables(path, layout, settings)
    if not any(table.rows for table in tables.values()):
        raise UnreadableFile(say("The file holds no rows. Export it again with its records."))
    compiler = compiled(transfer_plan, planning, tables)
    plans = [plan for plan in compiler.plans if not plan.is_idle]
    records = cut(plans, planning.limit)
    present = match(records, planning.master)
    reader = Reader(compiler, plans, records)
    articles = [(piece.key, records[piece.offset]) for piece in reader.pieces if piece.kind != "product"]
    changes = schema.compare(layout, found_layout(tables, layout))
    matched = Matched(
        present,
        holders(articles, planning.master),
        # With a plan idle, or without records, the file does not say what is gone.
        _removal(plans) if len(plans) == len(compiler.plans) and records else None,
        passed=sum(found.passed for found in records),
        columns=_column_changes(compiler, changes),
    )
    flaws = [*_missing(compiler, planning.renames), *_not_used(compiler, layout, changes, planning)]
    flaws += () if planning.limit else reader.orphans(plans)
    name = (format_of(path) or layout.format).upper()
    return Delivery(
        name,
        overruled or transfer_plan.type,
        reader.kinds,
        {},
        reader.pieces,
        reader.read,
        flaws=flaws,
        matched=matched,
    )


def _removal(plans: list[CompiledPlan]) -> Callable[[AnyRecord, Product | None], Removal] | None:
    """The first plan for each kind of record decides."""
    deciding: dict[Kind, CompiledPlan] = {plan.kind: plan for plan in reversed(plans)}
    if not any(plan.removed or plan.plan.selection.removed_item != "leave" for plan in deciding.values()):
        return None

    def removal(record: AnyRecord, product: Product | None) -> Removal:
        plan = deciding.get(kind := kind_of(record))
        if not plan or not plan.removed:
            return plan.plan.selection.removed_item if plan else "leave"
        try:
            choice = plan.removed.read({"product": product, kind: record}) or "leave"
            if choice not in get_args(Removal):
                raise ScriptError(say('"{value}" is none of leave, remove and expire', value=choice))
        except ScriptError as error:
            place, problem = plan.removed.place, phrase_of(error)
            raise UnreadableFile(
                say(
                    "{place}, record {number}: {problem}.", place=place, number=record.number, problem=problem
                )
            ) from None
        return cast(Removal, choice)

    return removal


def _column_changes(compiler: Compiler, changes: list[schema.SchemaChange]) -> ColumnChanges:
    gone = {(one.record_set, one.column) for one in changes if one.marker == schema.REMOVED}
    lacking = {use[:2] for use in compiler.missing} | gone.intersection(use[:2] for use in compiler.uses)
    missing = sorted({column for _, column in lacking if column})
    new = [one.column for one in changes if one.marker == schema.NEW and one.column]
    likely = {old: name for old, name in proposed_renames(changes).items() if old in missing}
    return ColumnChanges(missing, new, likely) if missing else ColumnChanges()


def _missing(compiler: Compiler, renames: Mapping[str, str]) -> Iterator[Flaw]:
    """One that is read from another column is still asked about, so that the answer can be changed."""
    for record_set, column in dict.fromkeys(use[:2] for use in compiler.uses):
        table = compiler.sheets[record_set].table
        if table and column in table.columns:
            continue
        if table and renames.get(column) in table.columns:
            problem = say("Column {column} is read from {other}", column=column, other=renames[column])
        else:
            uses = [use.place for use in compiler.uses if use[:2] == (record_set, column)]
            problem = say(
                "The file has no column {column} in {record_set}. It is used in: {place}",
                column=column,
                record_set=record_set,
                place=uses[0].spelt(compiler.transfer_plan),
            )
        yield Flaw("column", record_set, column, problem, 0)


def _not_used(
    compiler: Compiler, layout: Layout, changes: list[schema.SchemaChange], planning: Planning
) -> Iterator[Flaw]:
    used, renames = {use[:2] for use in compiler.uses}, planning.renames
    for record_set in layout.record_sets:
        table = compiler.sheets[record_set.name].table
        read = {name for use in used if use[0] == record_set.name for name in (use[1], renames.get(use[1]))}
        read.update(planning.informative)
        if unused := [name for name in (table.columns if table else ()) if name not in read]:
            problem = say(
                "No plan reads these columns of {record_set}: {names}",
                record_set=record_set.name,
                names=", ".join(unused),
            )
            yield Flaw("unused", record_set.name, ", ".join(unused), problem, 0)
    for change in changes:
        name = change.column or change.record_set
        if change.acknowledged or (change.marker == schema.REMOVED and (change.record_set, name) in used):
            continue
        if change.marker == schema.RETYPED:
            problem = say(
                "{name} held {old}, and now holds {new}",
                name=name,
                old=say(change.old_type or ""),
                new=say(change.new_type or ""),
            )
        else:
            problem = (
                say("{name} is new", name=name)
                if change.marker == schema.NEW
                else say("{name} is gone", name=name)
            )
        yield Flaw("schema", change.record_set, f"{change.marker} {name}", problem, 0)
