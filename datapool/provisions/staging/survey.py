"""The checks across records, for a file whose products may have numbers of their own."""

from collections.abc import Callable

from datapool.formats.delivery import Delivery
from datapool.records.keys import number_of
from datapool.records.model import Kind
from datapool.validators.across import Outside, Surveyed, check_across
from datapool.validators.framework import Finding, Rules


def check_whole(
    delivery: Delivery,
    surveyed: list[Surveyed],
    delivered: set[str | None],
    outside: Callable[[Kind], Outside],
    rules: Rules,
) -> tuple[list[Finding], set[str]]:
    """The findings, and the keys that they refuse. A product's own relations name products."""
    own = delivery.product_keys
    articles, related = [] if own else surveyed, []
    for one in surveyed if own else ():
        if one.key not in own:
            articles.append(one)
        elif one.facts.related or one.facts.successors:
            related.append(one)
    findings = rules.weighed(check_across(articles, delivered, outside("article")))
    refused = {one.key for one in findings if one.severity == "error" and one.key}
    if related:
        products = [Surveyed(number_of(one.key) or "", one.line, one.facts) for one in related]
        numbers = set(map(number_of, delivered & own))
        findings += (more := rules.weighed(check_across(products, numbers, outside("product"))))
        if places := {(one.key, one.line) for one in more if one.severity == "error"}:
            refused |= {one.key for one in related if (number_of(one.key), one.line) in places}
    return findings, refused
