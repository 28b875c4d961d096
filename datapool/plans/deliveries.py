"""A supplier's own file on its way to a delivery: compile, cut, match."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast, get_args

from datapool.errors import UnreadableFile
from datapool.formats.delivery import Delivery, Matched, ProvisionType, Removal
from datapool.formats.tables import Table, format_of, found_layout, read_tables, schema
from datapool.phrases import phrase_of, say
from datapool.plans.column_notes import ColumnNotes
from datapool.plans.compiled import CompiledPlan
from datapool.plans.compiling import Compiler
from datapool.plans.cutting import cut
from datapool.plans.master import Master, NoMaster
from datapool.plans.matching import holders, match
from datapool.plans.model import TransferPlan
from datapool.plans.reading import Reader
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
    notes = ColumnNotes(compiler, schema.compare(layout, found_layout(tables, layout)), planning.renames)
    matched = Matched(
        present,
        holders(reader.pieces, records, planning.master),
        # With a plan idle, or without records, the file does not say what is gone.
        _removal(plans) if len(plans) == len(compiler.plans) and records else None,
        passed=sum(found.passed for found in records),
        joined=any(found.plan.plan.makes == "both" for found in records),
        columns=notes.to_map(),
    )
    flaws = notes.flaws(planning.informative)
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
