"""Places in a plan, as the editor captions them."""

from datapool.plans.model import TransferPlan
from datapool.plans.places import Place, Problem
from datapool.plans.targets import item_targets, record_targets
from datapool.plans.uses import uses
from datapool.records.attributes import Attribute

STEERING = {"selection": "Selection", "rows": "Record set"}


class Captions:
    def __init__(self, transfer_plan: TransferPlan, attributes: list[Attribute]) -> None:
        self._transfer_plan, self._attributes = transfer_plan, attributes
        kinds = {plan.makes for plan in transfer_plan.plans}
        self._targets = {makes: record_targets(transfer_plan, makes, attributes) for makes in kinds}

    def of(self, place: Place | Problem) -> str:
        """Such as `Short description`, or `Prices (net_list) · Amount`."""
        plan = self._transfer_plan.plans[place.plan]
        steps = [plan.name] if self._transfer_plan.plans[1:] else []
        targets = {} if place.section in STEERING else self._targets[plan.makes]
        if place.items is not None:
            items = plan.items[place.items]
            kinds = [one.fixed for one in items.assignments if one.on and one.target == "type" and one.fixed]
            steps.append(items.section.capitalize() + (f" ({kinds[-1]})" if kinds else ""))
            targets = item_targets(self._transfer_plan, items.section)
        elif place.section in STEERING:
            steps.append(STEERING[place.section])
        if place.target:
            target = targets.get(place.target)
            steps.append(target.caption if target else place.target.replace("_", " ").capitalize())
        return " · ".join(steps)

    def by_column(self, assigned_only: bool = False) -> dict[tuple[str, str], list[str]]:
        """What uses each column, by record set and name."""
        found: dict[tuple[str, str], list[str]] = {}
        for record_set, column, place in uses(self._transfer_plan, self._attributes):
            if not assigned_only or place.section not in STEERING:
                found.setdefault((record_set, column), []).append(self.of(place))
        return found
