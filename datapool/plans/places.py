"""Places in a transfer plan, for messages and for the editor."""

from typing import NamedTuple

from datapool.phrases import Phrase, say
from datapool.plans.model import TransferPlan
from datapool.plans.targets import SECTIONS


class Place(NamedTuple):
    plan: int
    # One of `SECTIONS`, or `selection` or `rows`.
    section: str
    # In a list section, the position in the plan's `items`.
    items: int | None = None
    # A target's name, or that of the setting, such as `condition`, `filter` or `key`.
    target: str | None = None

    def spelt(self, transfer_plan: TransferPlan) -> Phrase:
        names = {"plan": transfer_plan.plans[self.plan].name, "section": self.section.capitalize()}
        if self.section in SECTIONS and self.target:
            return say("Plan {plan}, section {section}, assignment {target}", target=self.target, **names)
        if self.target:
            return say(
                "Plan {plan}, section {section}, {target}", target=self.target.replace("_", " "), **names
            )
        return say("Plan {plan}, section {section}", **names)


class Problem(NamedTuple):
    """Why a plan cannot run."""

    plan: int
    section: str
    items: int | None
    target: str | None
    # A clause without a full stop.
    message: Phrase

    def spelt(self, transfer_plan: TransferPlan) -> Phrase:
        return say("{place}: {problem}.", place=Place(*self[:4]).spelt(transfer_plan), problem=self.message)


class Use(NamedTuple):
    record_set: str
    column: str
    place: Place
