"""Suggested assignments for a channel's sample, and taking them over."""

from collections.abc import Sequence

from msgspec.structs import replace

from datapool.channels.samples import tables_of
from datapool.channels.setups import Sample
from datapool.errors import PoolError
from datapool.plans.model import TransferPlan
from datapool.plans.suggestions import Suggested, choose, suggest
from datapool.records.attributes import Attribute
from datapool.settings import Settings


def suggestions_for(
    settings: Settings, sample: Sample, present: TransferPlan, attributes: list[Attribute]
) -> Suggested:
    assert present.layout
    suggested = suggest(present.layout, tables_of(settings, sample, present.layout), attributes)
    if not suggested.transfer_plan.plans:
        raise PoolError("The sample has none of the layout's record sets. Refresh the schema first.")
    return suggested


def accepted(present: TransferPlan, suggested: Suggested, answers: Sequence[str | None]) -> TransferPlan:
    """`answers` has a column or None for each question. What was not suggested stays as it is."""
    chosen = suggested.transfer_plan
    for question, column in zip(suggested.questions, answers, strict=True):
        chosen = choose(chosen, question, column) if column else chosen
    mappings = chosen.value_mappings | {
        name: chosen.value_mappings.get(name, {}) | own for name, own in present.value_mappings.items()
    }
    return replace(chosen, type=present.type, value_mappings=mappings)
