"""A price list, and a channel that is made from it as a user makes one."""

from datapool.accounts.actors import COMMAND_LINE
from datapool.channels import lifecycle, setups, versions
from datapool.channels.drafts import Draft
from tests.planning import column, price

LIST = "id,number,text,price\nk1,A,Brass tap,10.50\nk2,B,Copper pipe,4.25\n"


class Erp:
    def __init__(self, supplier, name):
        self.supplier, self.pool, self.name = supplier, supplier.pool, name
        self.named = self.pool, COMMAND_LINE, supplier.code, name
        self.url = f"/suppliers/{supplier.code}/channels/{name}"

    @property
    def setup(self):
        return setups.get_setup(*self.named)

    def draft(self, **changes):
        """With changes to its first plan."""
        setup = self.setup
        for name, value in changes.items():
            setattr(setup.transfer_plan.plans[0], name, value)
        return Draft(setup.transfer_plan, setup.number)

    def save(self, draft, **options):
        return versions.save(*self.named, draft, **options)

    def submit(self, content=LIST, type=None):
        return self.supplier.submit(content, type, channel=self.name)

    def publish(self, content=LIST, type=None):
        return self.supplier.publish(content, type, channel=self.name)


def add(supplier, name="erp", content=LIST, assigned=True, file_name="list.csv", **changes):
    pool = supplier.pool
    sample = setups.Sample(pool.settings.home / "sample", file_name)
    sample.file.write_text(content)
    transfer_plan = lifecycle.first_plan(pool.settings, sample)
    added = lifecycle.add_channel(pool, COMMAND_LINE, supplier.code, name, sample, transfer_plan)
    erp = Erp(supplier, added.channel.name)
    if assigned:
        assignments = [column("number", "number"), column("texts.short", "text")]
        erp.save(erp.draft(**{"assignments": assignments, "items": [price()]} | changes))
    return erp
