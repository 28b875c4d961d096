import pytest

from datapool.channels import schema_review
from datapool.channels.drafts import Draft, refusals
from datapool.errors import PoolError
from datapool.formats.tables.layout import Column, Layout, RecordSet
from datapool.formats.tables.schema import REMOVED
from datapool.plans.model import EACH_VALUE, Assignment, Items, Rows, TransferPlan
from tests.planning import column, plan, price, script


def layout(**types):
    return Layout("csv", [RecordSet("Rows", [Column(*pair) for pair in types.items()])])


STORED = {"number": "text", "text": "text", "maker": "text", "price": "number", "stock": "number"}


def draft(*parts, **columns):
    made = plan(script("brand", "upper(maker)"), price(), *parts, rows=Rows("Rows"))
    return Draft(TransferPlan(layout(**STORED | columns), plans=[made]), 1)


def review(one, **types):
    found = schema_review.review(one.transfer_plan, layout(**types), [])
    return {each.change.marker + each.change.column: each for each in found}


def decide(one, reviewed, decisions, **new_names):
    decided = [
        schema_review.Decided(each.change, decisions.get(name[1:], "apply"), new_names.get(name[1:]))
        for name, each in reviewed.items()
    ]
    schema_review.decide(one, decided, [])


def ticked(one):
    return {
        each.target: each.column or each.script for each in one.transfer_plan.plans[0].assignments if each.on
    }


def test_only_what_discards_or_breaks_work_is_forced():
    reviewed = review(draft(), number="number", text="text", price="text", colour="text")
    broken = {name[1:]: [place.target for place in each.breaks] for name, each in reviewed.items()}
    assert broken == {"number": [], "maker": ["brand"], "price": ["amount"], "stock": [], "colour": []}


def test_applied_skipped_and_acknowledged_changes_on_the_next_refresh():
    one, found = draft(), {"number": "text", "text": "text", "price": "number", "colour": "text"}
    decide(one, review(one, **found), {"stock": "skip", "colour": "acknowledge"})
    assert "brand" not in ticked(one)
    assert refusals(one.transfer_plan, []) == []
    again = review(one, **found)
    assert {name[1:]: each.change.acknowledged for name, each in again.items()} == {
        "stock": False,
        "colour": True,
    }
    decide(one, again, {"stock": "skip", "colour": "skip"})
    assert one.transfer_plan.layout.acknowledged == []


def test_a_renamed_column_keeps_its_assignments_and_its_type():
    one, found = draft(), {"number": "text", "text": "text", "Made by": "number", "price": "number"}
    with pytest.raises(PoolError, match="Choose what maker is called now"):
        decide(one, review(one, **found), {"maker": "rename"}, maker="text")
    decide(one, review(one, **found), {"maker": "rename"}, maker="Made by")
    assert ticked(one)["brand"] == 'upper(column("Made by"))'
    assert one.transfer_plan.layout.record_sets[0].columns[2] == Column("Made by", "text")


def test_removing_a_column_spares_the_others_of_a_list_and_never_drops_a_condition():
    keywords = [column("texts.keywords", name, accumulate=True) for name in ("a", "b")]
    pictures = Items("media", [column("source", EACH_VALUE)], replicate=["a", "b"])
    one = draft(*keywords, pictures, a="text", b="text")
    one.transfer_plan.plans[0].selection.condition = "stock > 0"
    for name in ("b", "stock"):
        schema_review.remove(one.transfer_plan, "Rows", name, [])
    assert (ticked(one)["texts.keywords"], pictures.replicate, pictures.assignments[0].on) == (
        "a",
        ["a"],
        True,
    )
    assert ["condition" in reason for reason in refusals(one.transfer_plan, [])] == [True]
    assert all(each.change.acknowledged for each in review(one, **STORED, a="text", b="text").values())


def test_a_purchase_price_is_not_proposed_in_the_place_of_a_public_one():
    def proposed(name):
        found = {name if old == "price" else old: type for old, type in STORED.items()}
        return next(iter(review(draft(), **found).values())).likely

    assert (proposed("Verkoopprijs"), proposed("Inkoopprijs")) == ("Verkoopprijs", None)


@pytest.mark.parametrize(
    "name", ["Kostprijs", "Aankoopprijs", "PA HT", "Bezugspreis", "Voorraad", "Adviesprijs"]
)
def test_what_is_plainly_something_else_is_not_proposed_as_the_prices_new_name(name):
    found = {name if column == "price" else column: type for column, type in STORED.items()}
    assert review(draft(), **found)[f"{REMOVED}price"].likely is None


def test_of_the_assignments_that_fill_one_list_only_those_that_read_a_removed_column_go():
    sources = [{"column": "group"}, {"column": "subgroup"}, {"script": "lower(group)"}, {"script": "maker"}]
    one = draft(group="text", subgroup="text")
    keywords = [Assignment("texts.keywords", on=True, accumulate=True, **source) for source in sources]
    one.transfer_plan.plans[0].assignments += keywords
    schema_review.remove(one.transfer_plan, "Rows", "group", [])
    assert [each.on for each in keywords] == [False, True, False, True]
