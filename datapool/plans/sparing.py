"""What a missing column fills must stay as it is, also where another plan writes the same target."""

from datapool.plans.compiled import CompiledPlan
from datapool.plans.traits import list_part, share_records, ticked


def spare_what_is_lacking(plans: list[CompiledPlan]) -> None:
    """The other plan then writes it to new records only."""
    for position, lacking in enumerate(plans):
        names = ticked(lacking.plan.assignments) - {lacking.number_target}
        parts = {list_part(items) for items in lacking.plan.items if ticked(items.assignments)}
        if not lacking.is_idle:
            names -= {one.name for one in lacking.fills}
            parts -= {items.part for items in lacking.items}
        for other_position, other in enumerate(plans) if names or parts else ():
            if other is lacking or not share_records(lacking.plan, other.plan):
                continue
            is_overruled = other_position < position
            other.fills = [
                one._replace(only_on_insert=True)
                if one.name in names and (is_overruled or one.accumulate)
                else one
                for one in other.fills
            ]
            for items in other.items:
                items.only_on_insert |= any(map(items.part.overlaps, parts))
