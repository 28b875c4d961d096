"""Which record of MASTER each one of the file is: by its channel mapping, else by *existing item*."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from datapool.formats.delivery import Piece
from datapool.phrases import Phrase, say
from datapool.plans.compiled import CompiledPlan
from datapool.plans.cutting import Found
from datapool.plans.master import Held, Identifier, Master, NoMaster
from datapool.plans.running import Failed, run
from datapool.records.entry import Flaw
from datapool.records.keys import SEPARATOR, maker_of, number_of, product_key


def match(records: list[Found], master: Master) -> set[int]:
    """Returns the pool ids that the file speaks of, or may speak of."""
    by_plan: dict[int, list[Found]] = defaultdict(list)
    for found in () if isinstance(master, NoMaster) else records:
        by_plan[id(found.plan)].append(found)
    # The key that has each record. No record is two of the file's.
    claims: dict[int, str | None] = {}
    for some in by_plan.values():
        if _goes_by_mappings(plan := some[0].plan):
            mapped = master.mapped(plan.kind, {mapping for one in some if (mapping := one.mapping)})
            for found in some:
                found.held = mapped.get(found.mapping or "")
    _settle_claims(records, claims)
    doubtful: set[int] = set()
    for some in by_plan.values():
        doubtful |= _find_existing([one for one in some if not one.held and one.sought], master, claims)
        doubtful |= _namesakes([one for one in some if not one.key and not one.held], master)
    for found in records:
        _allow_new(found)
    return doubtful.union(one.held.id for one in records if one.held)


def _goes_by_mappings(plan: CompiledPlan) -> bool:
    """A number that is its own key follows the record that has it now, as on the default channel."""
    by_number = plan.plan.selection.existing_item == "number" or plan.existing
    return bool(plan.key) or not by_number or plan.kind == "product"


def _settle_claims(records: list[Found], claims: dict[int, str | None]) -> None:
    """An old key and a new one can both lead to a record. It goes to the one that has its number."""
    for found in records:
        if found.held and (found.held.id not in claims or found.held.number == found.number):
            claims[found.held.id] = found.mapping
    for found in records if claims else ():
        if found.held and (claims[found.held.id] != found.mapping or _is_another(found, found.held)):
            if claims[found.held.id] == found.mapping:
                claims[found.held.id] = None
            found.held = None


def _find_existing(records: list[Found], master: Master, claims: dict[int, str | None]) -> set[int]:
    """Returns those between which a record cannot choose."""
    plan = records[0].plan if records else None
    if not plan or (plan.plan.selection.existing_item == "never" and not plan.existing):
        return set()
    chosen = plan.plan.selection.existing_item
    by: Identifier = "number"
    if chosen != "never" and not plan.existing and chosen != plan.number_target:
        by = chosen
    having = master.having(plan.kind, by, {one.sought or "" for one in records})
    doubtful: set[int] = set()
    for found in records if having else ():
        fitting = [one for one in having.get(found.sought or "", ()) if not _is_another(found, one)]
        if found.maker and plan.sought_target == "manufacturer_number" and not plan.existing:
            fitting = [one for one in fitting if _has_maker(found, one)]
        fitting = [one for one in fitting if one.live] or fitting[:1]
        if fitting[1:]:
            fitting = [one for one in fitting if one.number == found.number] or fitting
        if fitting[1:]:
            doubtful.update(one.id for one in fitting)
            problem = say("it fits {count} records in MASTER", count=len(fitting))
            found.flaw = found.flaw or _flaw(found, problem)
        elif fitting and found.passed:
            doubtful.add(fitting[0].id)
        elif fitting and claims.setdefault(fitting[0].id, found.mapping) == found.mapping:
            found.held = fitting[0]
    return doubtful


def _namesakes(keyless: list[Found], master: Master) -> set[int]:
    """A row without a key is refused or passed over, and its number tells which record is not missing."""
    numbers = {one.number for one in keyless if one.number}
    having = master.having(keyless[0].plan.kind, "number", numbers) if numbers else {}
    return {held.id for some in having.values() for held in some}


def _is_another(found: Found, held: Held) -> bool:
    """A record that has left returns, unless it now has another GTIN."""
    return not held.live and bool(held.gtin) and _gtin(found) not in (None, held.gtin)


def _has_maker(found: Found, held: Held) -> bool:
    """Two makers may use one number. Where one side names none, or the GTIN is the same, it fits."""
    gln, name, _ = found.maker or (None, None, None)
    own, other = maker_of(gln, name), (held.identity or "").partition(SEPARATOR)[0]
    by_name = bool(name) and maker_of(None, name) == maker_of(None, held.manufacturer)
    return not own or other in ("", own) or by_name or (held.gtin is not None and held.gtin == _gtin(found))


def _gtin(found: Found) -> str | None:
    with suppress(Failed):
        if fill := found.plan.last_fill("gtin"):
            gtin: str | None = run(fill.step, found.row())
            return gtin
    return None


def _allow_new(found: Found) -> None:
    plan = found.plan
    if (found.held and found.held.live) or found.passed or found.flaw:
        return
    try:
        found.passed = not (run(plan.new, found.row()) if plan.new else plan.plan.selection.new_item)
    except Failed as failed:
        found.flaw = failed.flaw


def _flaw(found: Found, problem: Phrase) -> Flaw:
    spelt = say(
        "Plan {plan}, section Selection, existing item, row {row}: {problem}",
        plan=found.plan.plan.name,
        row=found.line,
        problem=problem,
    )
    return Flaw("key", "", found.sought or "", spelt, found.line)


def holders(pieces: list[Piece], records: list[Found], master: Master) -> dict[str, int]:
    """Of the keys that the pieces' records would get, those that another live record has."""
    if isinstance(master, NoMaster):
        return {}
    articles = [(one.key, records[one.offset]) for one in pieces if one.kind != "product"]
    products = [(one, records[one.offset].held) for one in pieces if one.kind == "product"]
    return _article_holders(articles, master) | dict(_product_holders(products, master))


def _product_holders(products: list[tuple[Piece, Held | None]], master: Master) -> Iterator[tuple[str, int]]:
    taking = [one for one, held in products if not (held and held.live and held.identity == one.key)]
    having = master.having("product", "number", {number_of(one.key) or "" for one in taking})
    for piece in taking:
        namesakes = having.get(number_of(piece.key) or "", ())
        ids = [one.id for one in namesakes if one.live and _is_named_by(piece, one)]
        if piece.key and ids and piece.record_id not in ids:
            yield piece.key, ids[0]


def _is_named_by(piece: Piece, held: Held) -> bool:
    """Two makers may use one number. Where one side has no GLN, the name tells."""
    named = piece.manufacturer and product_key(None, piece.manufacturer, held.number)
    return piece.key == held.identity or (
        named in (piece.key, held.identity) and named == product_key(None, held.manufacturer, held.number)
    )


def _article_holders(articles: list[tuple[str | None, Found]], master: Master) -> dict[str, int]:
    taking = {
        number
        for number, found in articles
        if number and not (found.held and found.held.live and found.held.number == number)
    }
    having = master.having("article", "number", taking)
    return {number: some[0].id for number, some in having.items() if some[0].live}
