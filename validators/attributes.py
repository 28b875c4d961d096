"""Level 3: the supplier's own attributes. Those that it has not defined pass as they are."""

from collections.abc import Iterator

from datapool.phrases import phrase_of, say
from datapool.records.attributes import name_of
from datapool.records.entry import Entry, Partial
from datapool.records.model import Product
from datapool.validators.framework import Breach, Rules, declare, on_entries

ATTRIBUTE_MISFIT = declare(
    "attribute-misfit",
    3,
    "warning",
    "A value does not fit its attribute",
    "Give a value of the attribute's type, or change the attribute.",
)
ATTRIBUTE_CALCULATED = declare(
    "attribute-calculated",
    3,
    "action",
    "A file gives a value for a calculated attribute",
    "Nothing: the rule decides. To deliver the value yourself, remove the rule.",
    adjustable=False,
)
RULE_FAILED = declare(
    "rule-failed",
    3,
    "warning",
    "The rule of a calculated attribute fails",
    "Mend the value that the rule reads, or the rule. Until then the attribute is empty.",
    adjustable=False,
)


@on_entries(ATTRIBUTE_MISFIT, having="product")
def attribute_values(entry: Entry, rules: Rules) -> Iterator[Breach]:
    if rules.attributes and entry.product and entry.product.record.attributes:
        yield from fit_attributes(entry.product, rules)


def fit_attributes(product: Partial[Product], rules: Rules) -> Iterator[Breach]:
    """Gives the values their canonical form, and takes out those that do not fit."""
    given, product.record.attributes = product.record.attributes, {}
    for key, value in given.items():
        attribute, field = rules.attributes.get(name_of(key)), f"attributes.{key}"
        if attribute and attribute.rule:
            yield Breach(say("It is passed over."), field, str(value), check=ATTRIBUTE_CALCULATED)
            continue
        try:
            if (fitted := attribute.fitted(key, value) if attribute else value) is not None:
                product.record.attributes[key] = fitted
        except ValueError as problem:
            product.hold(field)
            yield Breach(say("It {problem}, and is left out.", problem=phrase_of(problem)), field, str(value))
