from datetime import date

import pytest

from datapool.records.attributes import Attribute
from datapool.records.model import Classification, Dimensions, Feature, Product, Texts
from datapool.scripts import ScriptError, World
from datapool.scripts.rules import Calculator

GIVEN = [
    Attribute("label", "text", per_language=True),
    Attribute("color", "text"),
    Attribute("mass", "number"),
]
PRODUCT = Product(
    "M1",
    None,
    "126",
    brand="Acme",
    texts={"nl": Texts("Kraan"), "fr": Texts("Robinet")},
    net_dimensions=Dimensions(weight="0.25"),
    classifications={"ETIM": Classification(features=[Feature("EF1", ["true"])])},
    attributes={"label.nl": "Stil", "label.de": "Leise", "color": "RAL 9010", "mass": "1.234", "x.it": "old"},
)


def calculator(*rules):
    return Calculator(World(date(2027, 3, 1), lambda *_: None, attributes=[*GIVEN, *rules]))


@pytest.mark.parametrize(
    ("type", "per_language", "rule", "expected"),
    [
        ("text", True, "{label} - {color}", {"x.nl": "Stil - RAL 9010", "x.de": "Leise - RAL 9010"}),
        ("text", True, "{brand} {texts.short}", {"x.nl": "Acme Kraan", "x.fr": "Acme Robinet"}),
        ("text", True, "brand", {"x.nl": "Acme", "x.fr": "Acme"}),
        ("text", False, "{label.de} {texts.nl.short} {attributes.color}", {"x": "Leise Kraan RAL 9010"}),
        ("number", False, "mass + net_dimensions.weight * 1000", {"x": "251.234"}),
        ("boolean", False, "not features.EF1", {"x": False}),
        ("date", False, "today() + 1", {"x": "2027-03-02"}),
        ("text", False, "customs_number", {}),
    ],
)
def test_a_rule_gives(type, per_language, rule, expected):
    product, failures = calculator(Attribute("x", type, "", per_language, rule)).calculate(PRODUCT)
    assert {key: value for key, value in product.attributes.items() if key[0] == "x"} == expected
    assert not failures
    assert "x.it" in PRODUCT.attributes


def test_rules_follow_their_inputs_and_one_that_fails_leaves_no_value():
    rules = [
        Attribute("a", "number", rule="b * 2"),
        Attribute("b", "number", rule="mass + 1"),
        Attribute("x", "number", rule="color"),
    ]
    product, [failure] = calculator(*rules).calculate(PRODUCT)
    assert product.attributes["a"] == "4.468"
    assert not {"x", "x.it"} & product.attributes.keys()
    assert (failure.key, str(failure.problem)) == ("x", '"RAL 9010" is not a number')


def test_all_of_a_products_rules_share_one_limit():
    rules = [Attribute(name, "text", rule="pad(1, 60000)") for name in "ab"]
    assert [failure.key for failure in calculator(*rules).calculate(PRODUCT)[1]] == ["b"]


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ("{b}", "in a circle"),
        ("a", "in a circle"),
        ("colour", "in the rule of a, colour is unknown: the nearest is color"),
        ("label", "has a value per language"),
        ("texts.short", "has a value per language"),
        ('look_up("A", "prices.net_customer")', "is restricted"),
        ('look_up("A", "prices.net.amount")', "is restricted"),
        ("extra.margin", "is unknown"),
    ],
)
def test_a_rule_is_refused(rule, said):
    with pytest.raises(ScriptError, match=said):
        calculator(Attribute("a", "text", rule=rule), Attribute("b", "text", rule="a"))
