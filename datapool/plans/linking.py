"""Where products and articles have plans of their own: which product each article belongs to."""

from collections import defaultdict

from xxhash import xxh3_128_digest

from datapool.formats.delivery import Piece
from datapool.plans.cutting import Found
from datapool.records.keys import product_key


def link_products(records: list[Found], pieces: list[Piece]) -> None:
    """It is the one that the article names, else that of its own row or the row around it."""
    keys = {piece.offset: piece.key for piece in pieces if piece.kind == "product"}
    named: dict[str | None, set[str | None]] = defaultdict(set)
    by_row: dict[str, dict[int, str | None]] = defaultdict(dict)
    for position, found in enumerate(records):
        if found.plan.kind == "product" and found.plan.sheet:
            key = keys.get(position) or (found.held.identity if found.held else None)
            for name in {found.key, found.number}:
                named[name].add(key)
            by_row[found.plan.sheet.name].update(dict.fromkeys(found.rows, key))
    for piece in (one for one in pieces if one.kind == "article"):
        found = records[piece.offset]
        naming = found.held and found.plan.last_fill("manufacturer_number")
        if naming and naming.only_on_insert:
            continue
        sheet, (gln, piece.manufacturer, number) = found.plan.sheet, found.maker or (None, None, None)
        piece.product_key = product_key(gln, piece.manufacturer, number)
        if number and not (gln or piece.manufacturer) and len(named.get(number, ())) == 1:
            [piece.product_key] = named[number]
        elif not number and sheet and (outer := next(filter(sheet.lies_in, by_row), None)):
            piece.product_key = by_row[outer].get(sheet.row_in(outer, found.rows[0]))
        piece.digest = piece.digest and xxh3_128_digest(piece.digest + (piece.product_key or "").encode())
