"""What the plans must satisfy, whichever columns they read."""

from collections.abc import Iterator

from datapool.phrases import Phrase, say
from datapool.plans.model import Plan, TransferPlan
from datapool.plans.places import Place
from datapool.plans.targets import CLASS
from datapool.plans.traits import list_part, restricts, share_records, sought_target, ticked

type Objections = Iterator[tuple[Place, Phrase]]


def objections(transfer_plan: TransferPlan, index: int) -> Objections:
    plans = transfer_plan.plans
    if transfer_plan.layout:
        yield from _identity(plans, index)
        yield from _lists_on_insert(plans, index)
    else:
        yield from _over_standard(plans[index], index)
    yield from _class(plans[index], index)


def _identity(plans: list[Plan], index: int) -> Objections:
    plan = plans[index]
    chosen, sought = plan.selection, sought_target(plan)
    by_key_alone = plan.key and chosen.existing_item == "never"
    # A later plan may add to the records of an earlier one by their key.
    adds = plan.key and any(one.key and one.makes == plan.makes for one in plans[:index])
    if sought not in ticked(plan.assignments) and not (by_key_alone or adds or chosen.existing_item_script):
        yield Place(index, "general", None, sought), say("records are recognised by this, so tick it")
    removes = chosen.removed_item != "leave" or chosen.removed_item_script
    if (plan.makes == "both") != (plans[0].makes == "both") and (plan.makes != "product" or removes):
        problem = say("plans that make articles with their products cannot be mixed with others")
        yield Place(index, "rows", None, "makes"), problem


def _lists_on_insert(plans: list[Plan], index: int) -> Objections:
    """A list is replaced whole, so the next delivery would wipe out what was written on insert."""
    plan = plans[index]
    sharing = [one for one in plans if share_records(plan, one)]
    problem = say("a list is replaced whole, so all that fills it must be only on insert, or none")
    # An omitted feature stays.
    sets = [items for one in sharing for items in one.items if items.section != "features"]
    always = {
        list_part(one) for one in sets if ticked(one.assignments) and not restricts(one, "only_on_insert")
    }
    for position, items in enumerate(plan.items):
        once = ticked(items.assignments) and restricts(items, "only_on_insert")
        if once and any(map(list_part(items).overlaps, always)):
            yield Place(index, items.section, position), problem
    accumulating = [each for one in sharing for each in one.assignments if each.on and each.accumulate]
    collected = {one.target for one in accumulating if not one.only_on_insert}
    for name in sorted(collected & ticked(one for one in plan.assignments if one.only_on_insert)):
        yield Place(index, "texts", None, name), problem


def _over_standard(plan: Plan, index: int) -> Objections:
    problem = say("over a standard format, a plan cannot set this")
    for name in sorted(ticked(plan.assignments) & {"number", "manufacturer_number"}):
        yield Place(index, "general", None, name), problem
    for position, items in enumerate(plan.items):
        if ticked(items.assignments):
            yield Place(index, items.section, position), problem


def _class(plan: Plan, index: int) -> Objections:
    names = ticked(plan.assignments)
    features = [one for one in plan.items if one.section == "features" and ticked(one.assignments)]
    for name in sorted(set(CLASS) - names) if features or names.intersection(CLASS) else ():
        problem = say("features need their class, and a class needs its release, so tick this")
        yield Place(index, "classification", None, name), problem
    if not all(restricts(one, "only_on_insert") for one in features):
        for name in sorted(ticked(one for one in plan.assignments if one.only_on_insert).intersection(CLASS)):
            problem = say("features are written with their class, so they must be only on insert too")
            yield Place(index, "classification", None, name), problem
