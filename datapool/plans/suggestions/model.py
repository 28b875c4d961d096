"""What is suggested, and what is asked."""

from copy import deepcopy
from typing import NamedTuple

import msgspec

from datapool.errors import PoolError
from datapool.plans.model import Assignment, Items, TransferPlan


class Candidate(msgspec.Struct):
    """A column, with all that choosing it adds to a plan."""

    column: str
    samples: list[str]
    assignments: list[Assignment] = []
    items: list[Items] = []
    value_mappings: dict[str, dict[str, str]] = {}


class Question(msgspec.Struct):
    """Which column holds this, if any. With one candidate, the pool is not sure of it."""

    plan: str
    # Such as `texts.short` or `prices.net_list`.
    target: str
    caption: str
    candidates: list[Candidate]


class Suggested(msgspec.Struct):
    transfer_plan: TransferPlan
    questions: list[Question]


class Offer(NamedTuple):
    """A candidate for a target. Those of the lowest rank count, and a doubtful one is always asked about."""

    target: str
    caption: str
    candidate: Candidate
    rank: int = 0
    doubtful: bool = False


def choose(transfer_plan: TransferPlan, question: Question, column: str) -> TransferPlan:
    """Gives a new transfer plan, with the user's choice in it."""
    candidate = next((one for one in question.candidates if one.column == column), None)
    if not candidate:
        raise PoolError(f"{column} is none of the columns that were offered for {question.caption}.")
    chosen = deepcopy(transfer_plan)
    adopt(chosen, question.plan, deepcopy(candidate))
    return chosen


def adopt(transfer_plan: TransferPlan, plan_name: str, candidate: Candidate) -> None:
    plan = next(plan for plan in transfer_plan.plans if plan.name == plan_name)
    plan.assignments += candidate.assignments
    plan.items += candidate.items
    for name, mapping in candidate.value_mappings.items():
        transfer_plan.value_mappings.setdefault(name, {}).update(mapping)
