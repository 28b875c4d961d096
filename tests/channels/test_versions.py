import io
from pathlib import Path

import pytest
from sqlalchemy import update

from datapool.accounts import audit
from datapool.accounts.actors import COMMAND_LINE
from datapool.channels import plan_file, versions
from datapool.channels.drafts import refusals, require_well_formed
from datapool.errors import Conflict, PoolError
from datapool.formats.tables.layout import Column, Layout, RecordSet
from datapool.plans.model import TransferPlan
from datapool.provisions.models import Provision
from tests.channels.samples import LIST, Erp, add
from tests.planning import column, fixed, plan, script
from tests.support import counts


def branded(erp, brand="Acme"):
    draft = erp.draft()
    draft.transfer_plan.plans[0].assignments.append(fixed("brand", brand))
    return draft


def test_a_save_adds_a_version_and_stages_the_undecided_provision_again(acme, erp):
    staged = erp.submit()
    assert erp.save(erp.draft()) == 2, "nothing changed"
    assert erp.save(branded(erp), note="Our brand") == 3
    again = acme.settle(staged)
    assert (again.state, again.run.number) == ("staged", 2)
    acme.approve(again)
    assert {one["brand"] for one in acme.records(kind="product")} == {"Acme"}
    assert erp.setup.version.note == "Our brand"
    assert audit.find_events(erp.pool, COMMAND_LINE, action="saved plan")[0].detail == "erp: version 3"


def test_a_save_over_a_newer_version_is_refused(erp):
    stale = branded(erp, "Mine")
    erp.save(branded(erp, "Theirs"))
    with pytest.raises(versions.Overtaken, match="command line has saved version 3"):
        erp.save(stale)


def test_a_plan_that_cannot_run_is_not_saved_and_a_new_channel_says_why_it_takes_nothing(acme):
    erp = add(acme, assigned=False)
    failed = erp.submit()
    assert failed.state == "failed"
    assert "assignment number" in failed.reason
    with pytest.raises(PoolError, match=r"not saved.*section General, assignment brand"):
        erp.save(erp.draft(assignments=[column("number", "number"), script("brand", "upper(")]))
    assert erp.setup.number == 1


def test_a_new_key_warns_and_then_records_are_found_again(acme):
    erp = add(acme, key=["id"])
    erp.publish()
    with pytest.raises(versions.KeyChanges):
        erp.save(erp.draft(key=["text"]))
    assert erp.setup.number == 2
    erp.save(erp.draft(key=["text"]), new_key=True)
    # Under the old mappings, these keys would swap the two articles.
    swapped = LIST.replace("Brass tap", "k2").replace("Copper pipe", "k1")
    before = {number: one["id"] for number, one in acme.articles().items()}
    assert counts(erp.publish(swapped), "article") == {"changed": 2}
    assert {number: one["id"] for number, one in acme.articles().items()} == before


def test_work_on_its_way_holds_up_what_would_make_it_wrong(acme, erp):
    approved = acme.approve(erp.submit(), "tomorrow")
    erp.save(branded(erp))
    with pytest.raises(Conflict, match="is approved"):
        erp.save(erp.draft(key=["id"]), new_key=True)
    with erp.pool.transaction() as session:
        session.execute(update(Provision).filter_by(id=approved.id).values(state="processing"))
    with pytest.raises(Conflict, match="is being processed"):
        erp.save(branded(erp, "Other"))


def test_the_default_channel_takes_a_plan_and_no_layout(acme, erp):
    default, draft = Erp(acme, "default"), erp.draft()
    with pytest.raises(PoolError, match="takes no layout"):
        default.save(draft)
    assert default.save(branded(default)) == 1
    draft.transfer_plan.layout = None
    with pytest.raises(PoolError, match="needs a layout"):
        erp.save(draft)


def some_plan(**changes):
    layout = Layout("csv", [RecordSet("Rows", [Column("number", "text"), Column('€ "net"', "number")])], "\t")
    made = plan(script("brand", 'upper(text)\n+ "\\"'))
    return TransferPlan(**{"layout": layout, "plans": [made], "value_mappings": {"U": {"d.": ""}}} | changes)


def test_a_plans_file_comes_back_whole_also_as_notepad_saves_it():
    content = plan_file.written(some_plan())
    assert plan_file.parsed(io.BytesIO(content)) == some_plan()
    assert plan_file.parsed(io.BytesIO(b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n"))) == some_plan()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[[plans]]\nname = 'A'\ngruped = true", r"unknown field `gruped` - at `plans\[0\]`"),
        (b"type = complete", "line 1"),
        ("type = 'complete'".encode("utf-16"), "UTF-8"),
        (b"#" * 2**20 + b"\n", "at most 1 MB"),
    ],
    ids=["misspelt", "not TOML", "UTF-16", "large"],
)
def test_a_bad_file_is_refused_with_its_cause(content, message):
    with pytest.raises(PoolError, match=message):
        plan_file.parsed(io.BytesIO(content))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"plans": []}, "1 to 20 plans"),
        ({"currency": "euro"}, "not a currency"),
        ({"languages": ["dut"]}, "not a language"),
        ({"value_mappings": {"\0": {}}}, "NUL"),
        ({"layout": Layout("csv", [RecordSet("A", [])], ";;")}, "one character"),
        ({"layout": Layout("csv", [RecordSet("A", [])], encoding="zip")}, "not an encoding"),
        ({"layout": Layout("xml", [RecordSet("A", [], "B"), RecordSet("B", [], "A")])}, "within itself"),
        ({"layout": Layout("csv", [RecordSet("A", [Column("a", "text")] * 2)])}, "column a twice"),
    ],
)
def test_what_only_a_hand_can_write_is_refused(changes, message):
    require_well_formed(some_plan())
    with pytest.raises(PoolError, match=message):
        require_well_formed(some_plan(**changes))


def test_the_manuals_plan_can_run():
    manual = (Path(__file__).parents[2] / "docs" / "channels.md").read_text()
    example = manual.partition("```toml")[2].partition("```")[0]
    assert refusals(plan_file.parsed(io.BytesIO(example.encode())), []) == []


def test_without_a_key_another_column_for_the_number_warns_as_another_key_does(acme):
    erp = add(acme)
    erp.publish()
    draft = erp.draft()
    draft.transfer_plan.plans[0].assignments[0].column = "id"
    with pytest.raises(versions.KeyChanges):
        erp.save(draft)
