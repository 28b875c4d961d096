import json

import pytest

from datapool.accounts.actors import COMMAND_LINE
from datapool.errors import PoolError
from datapool.provisions import attribute_changes as changes
from datapool.records.attributes import Attribute
from tests.catalogues import article, catalogue, price
from tests.planning import Custom, column, fixed, off, plan
from tests.support import counts

FILE = catalogue(article("A"), article("B"))


def save(supplier, *fields, is_new=True, force=False, **more):
    attribute = Attribute(*fields, **more)
    return changes.save_attribute(supplier.pool, COMMAND_LINE, supplier.code, attribute, is_new, force)


def giving(**attributes):
    product = {"kind": "product", "manufacturer": "Maker", "number": "P-A", "attributes": attributes}
    return json.dumps({"items": [product]})


def held(supplier, number="P-A"):
    return supplier.products()[number].get("attributes", {})


def found(supplier, provision):
    return {
        (one.check, one.key, one.field) for one in supplier.findings(provision) if "attrib" in str(one.field)
    }


def test_delivered_values_must_fit_and_master_keeps_its_own_if_they_do_not(acme):
    for name, type in {"mass": "number", "since": "date", "new": "boolean", "color": "text"}.items():
        assert save(acme, name, type, per_language=name == "color") is None
    save(acme, "heavy", "boolean", rule="mass > 2")
    acme.publish(FILE)
    acme.publish(giving(mass=1.50, since="31.01.2027", new=False, other=[1], **{"color.nl": " rood "}))
    good = {
        "mass": "1.5",
        "since": "2027-01-31",
        "new": False,
        "color.nl": "rood",
        "other": [1],
        "heavy": False,
    }
    assert held(acme) == good

    provision = acme.publish(giving(mass="heavy", since="2027", new="maybe", color="red", heavy=True))

    assert held(acme) == good
    assert found(acme, provision) == {
        *(("attribute-misfit", "P-A", f"attributes.{name}") for name in ("mass", "since", "new", "color")),
        ("attribute-calculated", "P-A", "attributes.heavy"),
    }


def test_a_rule_follows_its_inputs_through_files_expiry_and_restore(acme):
    save(acme, "color", "text")
    save(acme, "title", "text", rule="{texts.en.short} {color} {status_code}")
    acme.publish(FILE)
    colored = acme.publish(giving(color="red"))
    assert colored.summary.products.changed_fields == {"attributes.color": 1, "attributes.title": 1}
    acme.approve(acme.restore(colored))
    assert held(acme) == {"title": "Article A 126"}

    acme.publish(catalogue(article("A", text="Tap")))

    assert (held(acme), held(acme, "P-B")) == ({"title": "Tap 126"}, {"title": "Article B 130"})


def test_a_plan_fills_the_inputs_of_a_rule(acme):
    save(acme, "marketing_label", "text", per_language=True)
    save(acme, "mass", "number")
    save(acme, "new", "boolean")
    save(
        acme,
        "title",
        "text",
        per_language=True,
        rule='{marketing_label} - {mass * 1000} g{"!" if new else ""}',
    )
    file = "number;text;label;mass;new\nA;Tap;Quiet;1,25;yes\nB;Pipe;Long;1,234;no\n"
    filled = {"marketing_label": "label", "mass": "mass", "new": "new"}
    assignments = [column(f"attributes.{name}", source) for name, source in filled.items()]
    erp = Custom(acme).save(file, plan(*assignments, column("manufacturer_number", "number")))

    acme.approve(erp.submit(file))

    assert [held(acme, number)["title.en"] for number in "AB"] == ["Quiet - 1250 g!", "Long - 1234 g"]
    acme.reject(acme.settle(save(acme, "mass", "number", rule="1", is_new=False, force=True)))
    assert "attributes.mass" in erp.submit(file).reason


def test_a_changed_rule_is_a_provision_that_takes_over_from_the_one_before(acme, rival):
    acme.publish(FILE)
    rival.publish(FILE)
    first = acme.settle(save(acme, "x", "text", rule="manufacturer"))
    assert (first.state, first.file_name, counts(first, "product")) == ("staged", None, {"changed": 2})
    second = acme.settle(save(acme, "x", "text", rule="upper(manufacturer)", is_new=False))
    assert (acme.settle(first).reason, second.summary.findings, held(acme)) == ("superseded", {}, {})
    acme.approve(second)
    assert (held(acme), held(rival)) == ({"x": "MAKER"}, {})
    assert save(acme, "x", "text", "A caption", rule="upper(manufacturer)", is_new=False) is None

    save(acme, "x", "text", is_new=False)
    acme.approve(acme.settle(save(acme, "y", "number", rule="1")))

    assert held(acme) == {"y": "1"}


def test_a_complete_file_does_not_supersede_changed_attributes(acme):
    acme.publish(FILE)
    acme.configure(supersede=True)
    provision = acme.settle(save(acme, "x", "text", rule="manufacturer"))
    assert (acme.submit(FILE).state, acme.settle(provision).state) == ("queued", "staged")


def test_retyping_and_deleting_reach_master_through_a_provision(acme):
    acme.publish(FILE)
    acme.publish(giving(mass="1,50", size="big"))
    save(acme, "mass", "number")
    provision = acme.approve(acme.settle(save(acme, "size", "number")))
    assert held(acme) == {"mass": "1.5"}
    assert found(acme, provision) == {("attribute-misfit", "P-A", "attributes.size")}

    acme.approve(acme.settle(changes.delete_attribute(acme.pool, COMMAND_LINE, "acme", "mass")))

    assert held(acme) == {}


def test_only_records_with_settled_rules_are_skipped(acme, rival):
    rival.publish(catalogue(article("B", prices=price("99"))))
    save(acme, "x", "number", rule='1 / 0 if manufacturer_number == "P-A" else 1')
    acme.publish(FILE)
    again = acme.publish(FILE)
    assert (again.summary.skipped, found(acme, again)) == (1, {("rule-failed", "A", "attributes.x")})

    acme.reject(acme.settle(save(acme, "x", "number", rule='look_up("B", "prices.net_list")', is_new=False)))
    dearer = catalogue(article("A"), article("B", prices=price("11")))
    assert (acme.publish(dearer).summary.skipped, held(acme)) == (0, {"x": "10"})
    assert (acme.publish(dearer).summary.skipped, held(acme)) == (0, {"x": "11"})


def test_what_uses_an_attribute_is_named_before_it_is_retyped_or_deleted(pool, acme):
    save(acme, "color", "text")
    save(acme, "title", "text", rule="{color}")
    Custom(acme).save(
        "number;text\nA;Tap\n",
        plan(fixed("attributes.color", "red"), name="On"),
        plan(off("attributes.color"), fixed("attributes.colors", "red"), name="Off"),
    )

    with pytest.raises(changes.InUse) as refusal:
        save(acme, "color", "number", is_new=False)
    assert refusal.value.uses == ["the rule of title", "plan On of channel erp"]
    save(acme, "color", "number", is_new=False, force=True)
    with pytest.raises(PoolError, match="in the rule of title, color is unknown"):
        changes.delete_attribute(pool, COMMAND_LINE, "acme", "color", force=True)
    for name, said in {"Color": "already", "brand": "has a field", "a.b": "letters"}.items():
        with pytest.raises(PoolError, match=said):
            save(acme, name, "text")
