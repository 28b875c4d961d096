import pytest

from datapool.formats.tables.layout import Column, Layout, RecordSet
from datapool.plans.checking import problems
from datapool.plans.model import Assignment, Items, Rows, TransferPlan
from datapool.plans.uses import renamed, uses
from tests.planning import column, fixed, off, plan, price, script

COLUMNS = [Column("number", "text"), Column("text", "text"), Column("Net price", "number")]


def with_layout(*parts, **options):
    return TransferPlan(
        Layout("csv", [RecordSet("rows", COLUMNS)]), plans=[plan(*parts, rows=Rows("rows"), **options)]
    )


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (column("brand", "make"), "General, assignment brand: rows has no column make"),
        (column("colour", "text"), "assignment colour: there is no such target"),
        (fixed("stock", "lots"), '"lots" is not a number'),
        (script("brand", "text +"), "the script goes wrong"),
        (Assignment("brand", True), "give it a column"),
        (column("brand", "text", mapping="makes"), "no value mapping makes"),
        (column("brand", "text", accumulate=True), "only a list"),
        (off("number"), "records are recognised by this"),
        (Items("prices", [column("amount", "Net price")]), "Prices, assignment type: each item needs this"),
        (fixed("classifications.ETIM.code", "EC000001"), "a class needs its release"),
    ],
)
def test_a_problem_names_its_place(part, message):
    transfer_plan = with_layout(part)

    [problem] = problems(transfer_plan, [])

    assert message in str(problem.spelt(transfer_plan))


def test_a_renamed_column_is_followed_into_scripts_and_keys():
    scripts = (
        script("stock", 'net_price + column("Net price")'),
        script("brand", "{text} net_price {Net price}"),
    )
    before = with_layout(*scripts, price("Net price"), key=["Net price"])

    after = renamed(before, "rows", "Net price", "Prijs")

    assert not problems(after, [])
    assert [use.place for use in uses(after, []) if use.column == "Prijs"] == [
        use.place for use in uses(before, []) if use.column == "Net price"
    ]
    assert after.plans[0].assignments[1].script == '{text} net_price {column("Prijs")}'
