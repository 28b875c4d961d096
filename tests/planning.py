"""A custom channel in one line, on the real pipeline."""

import msgspec
from sqlalchemy import select

from datapool.accounts.models import Channel
from datapool.formats.tables import find_layout
from datapool.plans.model import Assignment, Items, Plan, Rows, TransferPlan
from datapool.provisions.plans import PlanVersion, version_in_force


def column(target, name, **options):
    return Assignment(target, True, column=name, **options)


def fixed(target, value, **options):
    return Assignment(target, True, fixed=value, **options)


def script(target, text, **options):
    return Assignment(target, True, script=text, **options)


def price(name="price", type="net_list", *more, **options):
    return Items("prices", [column("amount", name), fixed("type", type), *more], **options)


def plan(*parts, name="Articles", **options):
    """With the columns `number` and `text` assigned, unless the parts do that or `makes` is given."""
    assignments = [one for one in parts if isinstance(one, Assignment)]
    usual = {} if "makes" in options else {"number": "number", "texts.short": "text"}
    named = {one.target for one in assignments}
    assignments += [column(target, name) for target, name in usual.items() if target not in named]
    return Plan(
        name, assignments=assignments, items=[one for one in parts if isinstance(one, Items)], **options
    )


def off(target):
    return Assignment(target, column="text")


def keyed(*pairs):
    return "id,number,text\n" + "".join(f"{key},{number},Item {key}\n" for key, number in pairs)


def ids(acme):
    return {number: one["id"] for number, one in acme.articles().items()}


class Custom:
    def __init__(self, supplier, name="erp"):
        self.supplier, self.name, self.pool = supplier, name, supplier.pool

    def layout_of(self, sample):
        path = self.pool.settings.home / "sample"
        path.write_text(sample)
        return find_layout(path, self.pool.settings)

    def save(self, sample, *plans, **options):
        """Without a sample, the plans lie over a standard reader."""
        layout = sample and self.layout_of(sample)
        for one in plans if layout else ():
            one.rows = (
                one.rows
                if one.rows.record_set
                else Rows(layout.record_sets[0].name, one.rows.selection, one.rows.filter)
            )
        return self.store(TransferPlan(layout, plans=list(plans), **options))

    def store(self, transfer_plan):
        self.transfer_plan = transfer_plan
        with self.pool.transaction() as session:
            found = session.scalar(select(Channel).filter_by(supplier_id=self.supplier.id, name=self.name))
            session.add(found := found or Channel(supplier_id=self.supplier.id, name=self.name))
            session.flush()
            self.id, last = found.id, version_in_force(session, found.id)
            version = PlanVersion(channel_id=found.id, number=last.number + 1 if last else 1, saved_by="test")
            version.document = msgspec.to_builtins(self.transfer_plan)
            session.add(version)
        return self

    def submit(self, content, type=None):
        return self.supplier.submit(content, type, channel=self.name)

    def publish(self, content, type=None):
        return self.supplier.publish(content, type, channel=self.name)

    def messages(self, provision, check):
        return [str(one.message) for one in self.supplier.findings(provision) if one.check == check]
