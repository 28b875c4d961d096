"""A transfer plan that is being edited, and what keeps it from being saved."""

from collections import Counter
from collections.abc import Iterable, Iterator

import msgspec

from datapool.channels.plan_file import MAX_PLAN_BYTES
from datapool.errors import PoolError
from datapool.formats.tables.layout import Layout
from datapool.plans.checking import problems
from datapool.plans.model import TransferPlan
from datapool.records import values
from datapool.records.attributes import Attribute
from datapool.validators.codes import codes

MAX_PLANS, MAX_LANGUAGES = 20, 30


class Draft(msgspec.Struct, omit_defaults=True):
    transfer_plan: TransferPlan
    # The number of the version that it began from.
    base: int
    # The columns that were declared renamed since: record set, old name and new name.
    renames: list[tuple[str, str, str]] = []


def refusals(transfer_plan: TransferPlan, attributes: Iterable[Attribute]) -> list[str]:
    return [str(problem.spelt(transfer_plan)) for problem in problems(transfer_plan, attributes)]


def require_runnable(transfer_plan: TransferPlan, attributes: Iterable[Attribute]) -> None:
    require_well_formed(transfer_plan)
    if reasons := refusals(transfer_plan, attributes):
        raise PoolError(" ".join(["This plan cannot run, so it is not saved.", *reasons[:5]]))


def require_well_formed(transfer_plan: TransferPlan) -> None:
    """Otherwise it cannot even be shown or checked."""
    if flaw := next(_flaws(transfer_plan), None):
        raise PoolError(flaw)


def _flaws(transfer_plan: TransferPlan) -> Iterator[str]:
    encoded = msgspec.json.encode(transfer_plan)
    if len(encoded) > MAX_PLAN_BYTES:
        yield "A plan with its layout is at most 1 MB."
    if b"\\u0000" in encoded.replace(b"\\\\", b""):
        yield "A plan cannot hold a NUL character."
    if not 0 < len(transfer_plan.plans) <= MAX_PLANS:
        yield f"A channel has 1 to {MAX_PLANS} plans."
    if transfer_plan.currency not in codes("currency"):
        yield f"{transfer_plan.currency} is not a currency code, such as EUR."
    if len(transfer_plan.languages) > MAX_LANGUAGES:
        yield f"A plan has at most {MAX_LANGUAGES} further languages."
    for code in (transfer_plan.language, *transfer_plan.languages):
        if not (code.isascii() and code.isalpha() and len(code) in (2, 3) and values.language(code) == code):
            yield f"{code} is not a language code, such as nl."
    if transfer_plan.layout:
        yield from _layout_flaws(transfer_plan.layout)


def _layout_flaws(layout: Layout) -> Iterator[str]:
    if layout.separator is not None and (len(layout.separator) != 1 or layout.separator in '"\r\n'):
        yield "The separator is one character, and no quote or line break."
    try:
        b" ".decode(layout.encoding or "utf-8", "replace")
    except LookupError, ValueError:
        yield f"{layout.encoding} is not an encoding, such as cp1252."
    if not layout.record_sets:
        yield "A layout needs a record set."
    yield from _doubled("record set", [one.name for one in layout.record_sets])
    for one in layout.record_sets:
        yield from _doubled("column", [column.name for column in one.columns])
        if one.header_row is not None and one.header_row < 1:
            yield f"The header row of {one.name} is counted from 1."
        around = one.parent
        for _ in layout.record_sets:
            around = parent.parent if around and (parent := layout.record_set(around)) else around
        if around:
            yield f"The parent of record set {one.name} is not in the layout, or lies within itself."


def _doubled(what: str, names: list[str]) -> Iterator[str]:
    return (f"The layout has the {what} {name} twice." for name, count in Counter(names).items() if count > 1)
