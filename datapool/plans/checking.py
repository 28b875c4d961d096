"""What keeps a transfer plan from running."""

from collections.abc import Iterable
from datetime import date

from datapool.plans.compiling import Compiler
from datapool.plans.model import TransferPlan
from datapool.plans.places import Problem
from datapool.records.attributes import Attribute
from datapool.scripts import World


def without_file(transfer_plan: TransferPlan, attributes: Iterable[Attribute]) -> Compiler:
    world = World(date.min, lambda kind, number: None, attributes=list(attributes))
    return Compiler(transfer_plan, world, {}, {})


def problems(transfer_plan: TransferPlan, attributes: Iterable[Attribute]) -> list[Problem]:
    found = without_file(transfer_plan, attributes).problems
    # Each replicated column meets the same ones.
    return [problem for position, problem in enumerate(found) if problem not in found[:position]]
