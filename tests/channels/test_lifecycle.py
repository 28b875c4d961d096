from datetime import timedelta

import pytest

from datapool.accounts.actors import COMMAND_LINE
from datapool.channels import lifecycle, ownership
from datapool.database import now
from datapool.errors import Conflict, NotFound, PoolError
from datapool.plans.model import Selection
from datapool.provisions import intake, preferences
from datapool.storage import content_of
from tests.channels.samples import LIST, add
from tests.support import counts

REMOVING = Selection(removed_item="remove")
ONLY_C = "id,number,text,price\nk3,C,Valve,1.50\n"


def test_names_suit_the_drops_folders(acme, erp):
    for name in ("reports", "Default", "ERP", "a/b", "..", "my list", "list.", "x" * 33):
        with pytest.raises(PoolError, match="name"):
            add(acme, name, assigned=False)
    files = ("C:\\Prijslijst (é) 2027.csv", "erp.xlsx", "价格.csv")
    named = [add(acme, None, assigned=False, file_name=one).name for one in files]
    assert named == ["prijslijst-e-2027", "erp-2", "channel"]


def test_the_sweeper_leaves_a_sample(pool, erp):
    pool.store.add(f"incoming/{erp.setup.channel.sample_key}", b"")
    intake.remove_abandoned(pool, now() + timedelta(days=1))
    assert content_of(pool.store, erp.setup.sample.file) == LIST.encode()


def test_a_deleted_channel_is_gone_and_its_successor_finds_its_records(pool, acme, erp):
    staged, sample = erp.submit(), erp.setup.sample.file
    with pytest.raises(Conflict, match="is staged"):
        lifecycle.delete_channel(*erp.named)
    acme.approve(staged)
    lifecycle.delete_channel(*erp.named)
    assert not pool.store.find(sample)
    assert [one.name for one in preferences.channels(pool, COMMAND_LINE, "acme")] == ["default"]
    with pytest.raises(NotFound):
        erp.submit()
    with pytest.raises(PoolError, match="cannot be deleted"):
        lifecycle.delete_channel(pool, COMMAND_LINE, "acme", "default")

    successor = add(acme, "erp", key=["id"])
    assert counts(successor.publish(), "article") == {"unchanged": 2}
    assert ownership.owned_records(pool, successor.setup.channel) == {"article": 2, "product": 2}


def test_only_records_that_are_handed_over_can_leave_through_the_other_channel(pool, acme, erp):
    erp.publish()
    shop = add(acme, "shop", selection=REMOVING)
    staged = shop.submit(ONLY_C, "complete")
    assert counts(staged, "article") == {"new": 1}
    with pytest.raises(PoolError, match="has no record Z"):
        ownership.hand_over(*erp.named, "shop", ["A", "Z"])
    assert ownership.hand_over(*erp.named, "shop", ["A"]) == 2
    acme.approve(acme.as_delivered(staged))
    assert (set(acme.articles()), set(acme.clean_set())) == ({"B", "C"}, {"A"})
    lifecycle.delete_channel(*erp.named, heir="shop")
    assert ownership.owned_records(pool, shop.setup.channel)["article"] == 2
