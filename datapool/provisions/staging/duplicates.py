"""Numbers that come more than once in a file."""

from collections import Counter, defaultdict
from typing import NamedTuple

from datapool.formats.delivery import Delivery, Piece
from datapool.phrases import say
from datapool.records.keys import number_of
from datapool.records.places import locate
from datapool.validators.framework import Finding, Rules, refuses
from datapool.validators.identifiers import DUPLICATE_NUMBER
from datapool.validators.questions import CONFLICTING_DUPLICATES


class Distinct(NamedTuple):
    pieces: list[Piece]
    # A copy of each record of which none is used.
    refused: list[Piece]
    findings: list[Finding]


def without_duplicates(delivery: Delivery, rules: Rules) -> Distinct:
    """Of equal copies the first is used. For copies that differ, the supplier chooses."""
    repeated = {
        key for key, times in Counter(piece.key for piece in delivery.pieces).items() if key and times > 1
    }
    if not repeated:
        return Distinct(delivery.pieces, [], [])
    copies: dict[str, list[Piece]] = defaultdict(list)
    for piece in delivery.pieces:
        if piece.key in repeated:
            copies[piece.key].append(piece)

    used: dict[str | None, Piece] = {}
    findings = []
    for key, (first, *others) in copies.items():
        check = DUPLICATE_NUMBER if _alike(delivery, first, others) else CONFLICTING_DUPLICATES
        file, line = locate(first.line, [one.name for one in delivery.data_files])
        message = say("The number is also on line {line}.", line=line)
        if file:
            message = say("The number is also in {file}, on line {line}.", file=file, line=line)
        number = number_of(key)
        found = rules.weighed(check.finding(message, number, "number", number, one.line) for one in others)
        choice = rules.choice(check, number) if check.choices else "first"
        if choice != "refuse" and not refuses(found):
            used[key] = first if choice == "first" else others[-1]
        findings += found
    pieces = [piece for piece in delivery.pieces if piece.key not in repeated or used.get(piece.key) is piece]
    # A later copy of a product must still come before its articles.
    pieces.sort(key=lambda piece: piece.kind != "product" or piece.key not in repeated)
    return Distinct(pieces, [some[0] for key, some in copies.items() if key not in used], findings)


def _alike(delivery: Delivery, first: Piece, others: list[Piece]) -> bool:
    def content(piece: Piece) -> object:
        entry, _ = delivery.read(piece)
        return entry.intent, entry.article, entry.product, piece.product_key, piece.product_gtin

    differently_spelt = [other for other in others if other.digest != first.digest]
    expected = content(first) if differently_spelt else None
    return all(content(other) == expected for other in differently_spelt)
