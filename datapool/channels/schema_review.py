"""Bringing a plan's layout in step with a file, and what that costs."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from datapool.channels.drafts import Draft
from datapool.errors import PoolError
from datapool.formats.tables import schema
from datapool.formats.tables.layout import Layout
from datapool.formats.tables.schema import NEW, REMOVED, RETYPED, SchemaChange
from datapool.plans.checking import problems
from datapool.plans.model import Items, Plan, TransferPlan
from datapool.plans.places import Place, Use
from datapool.plans.suggestions.renames import proposed_renames
from datapool.plans.uses import renamed, uses
from datapool.records.attributes import Attribute

Decision = Literal["apply", "skip", "acknowledge", "rename"]


class Reviewed(NamedTuple):
    change: SchemaChange
    # What applying it discards or breaks. With any, it is marked FORCE.
    breaks: list[Place]
    # For a removed column: the new ones that it can have become, and the likeliest.
    successors: list[str]
    likely: str | None


class Decided(NamedTuple):
    change: SchemaChange
    decision: Decision
    new_name: str = ""


def review(transfer_plan: TransferPlan, found: Layout, attributes: list[Attribute]) -> list[Reviewed]:
    assert transfer_plan.layout
    changes = schema.compare(transfer_plan.layout, found)
    used = uses(transfer_plan, attributes)
    likely = proposed_renames(one for one in changes if not one.acknowledged)
    # All at once, since checking a plan for each change would take long on a wide file.
    retyped = schema.apply(transfer_plan.layout, (one for one in changes if one.marker == RETYPED))
    broken = {one[:4] for one in problems(replace(transfer_plan, layout=retyped), attributes)}
    new_columns: dict[str, list[str]] = {}
    for change in changes:
        if change.marker == NEW and change.column:
            new_columns.setdefault(change.record_set, []).append(change.column)

    def reviewed(change: SchemaChange) -> Reviewed:
        places = places_using(used, change.record_set, change.column)
        if change.marker != REMOVED:
            return Reviewed(change, [place for place in places if place in broken], [], None)
        successors = new_columns.get(change.record_set, []) if change.column and places else []
        proposed = likely.get(change.column or "")
        return Reviewed(change, places, successors, proposed if proposed in successors else None)

    return list(map(reviewed, changes))


def places_using(used: Iterable[Use], record_set: str, column: str | None) -> list[Place]:
    """Without a column, any of the record set's."""
    own = (use.place for use in used if use.record_set == record_set and column in (None, use.column))
    return list(dict.fromkeys(own))


def decide(draft: Draft, decided: Sequence[Decided], attributes: list[Attribute]) -> None:
    new = {(change.record_set, change.column) for change, _, _ in decided if change.marker == NEW}
    claimed: set[tuple[str, str | None]] = set()
    for change, _, name in (one for one in decided if one.decision == "rename"):
        successor = change.record_set, name
        if change.marker != REMOVED or not change.column or successor not in new - claimed:
            raise PoolError(
                f"Choose what {change.column} is called now: a new column that no other has become."
            )
        claimed.add(successor)
        draft.transfer_plan = renamed(draft.transfer_plan, change.record_set, change.column, name)
        draft.renames.append((change.record_set, change.column, name))

    def having(decision: Decision) -> list[SchemaChange]:
        changes = (one.change for one in decided if one.decision == decision)
        return [one for one in changes if (one.record_set, one.column) not in claimed]

    layout = _apply(draft.transfer_plan, having("apply"), attributes)
    seen = {one.change.id for one in decided}
    layout.acknowledged = [one for one in layout.acknowledged if one not in seen]
    layout.acknowledged += [one.id for one in having("acknowledge")]


def remove(
    transfer_plan: TransferPlan, record_set: str, column: str | None, attributes: list[Attribute]
) -> None:
    """A column, or else the record set. Files may go on having it, and that is not reported."""
    layout = _apply(transfer_plan, [SchemaChange(REMOVED, record_set, column)], attributes)
    layout.acknowledged.append(SchemaChange(NEW, record_set, column).id)


def _apply(transfer_plan: TransferPlan, changes: list[SchemaChange], attributes: list[Attribute]) -> Layout:
    """Assignments that lose a column are switched off. A key or a condition is left for a person to mend."""
    assert transfer_plan.layout
    used = uses(transfer_plan, attributes)
    for change in (one for one in changes if one.marker == REMOVED):
        if places := places_using(used, change.record_set, change.column):
            _let_go(transfer_plan, places, change.record_set, change.column)
    transfer_plan.layout = schema.apply(transfer_plan.layout, changes)
    return transfer_plan.layout


def _let_go(transfer_plan: TransferPlan, places: list[Place], record_set: str, column: str | None) -> None:
    # Several assignments can fill one list. Those that read the column are those that follow its renaming.
    probe = renamed(transfer_plan, record_set, column, f"former {column}") if column else transfer_plan
    for place in places:
        owner, probed = _owner(transfer_plan, place), _owner(probe, place)
        for one, after in zip(owner.assignments, probed.assignments, strict=True):
            if one.target == place.target and (one != after or not column):
                one.on = False
        if isinstance(owner, Items) and column in owner.replicate and owner.replicate[1:]:
            owner.replicate.remove(column)


def _owner(transfer_plan: TransferPlan, place: Place) -> Plan | Items:
    plan = transfer_plan.plans[place.plan]
    return plan if place.items is None else plan.items[place.items]
