"""The checks across records, for a file whose products may have numbers of their own."""

from collections.abc import Callable

from datapool.formats.delivery import Delivery
from datapool.records.keys import number_of
from datapool.records.model import Kind
from datapool.validators.across import Outside, check_gtins, check_relations
from datapool.validators.framework import Finding, Rules
from datapool.validators.survey import Survey


def check_whole(
    delivery: Delivery,
    survey: Survey,
    delivered: set[str | None],
    outside: Callable[[Kind], Outside],
    rules: Rules,
) -> tuple[list[Finding], set[str]]:
    """The findings, and the keys that they refuse."""
    articles = outside("article")
    findings = rules.weighed(check_gtins(survey, articles))
    findings += rules.weighed(check_relations(survey, "article", delivered, articles))
    refused = {one.key for one in findings if one.severity == "error" and one.key}
    if not survey.tally.targets["product"]:
        return findings, refused
    numbers = set(map(number_of, filter(delivered.__contains__, delivery.product_keys)))
    findings += (more := rules.weighed(check_relations(survey, "product", numbers, outside("product"))))
    if places := {(one.key, one.line) for one in more if one.severity == "error"}:
        products = (one for one, facts in survey if facts.kind == "product")
        refused.update(one.key for one in products if one.key and (number_of(one.key), one.line) in places)
    return findings, refused
