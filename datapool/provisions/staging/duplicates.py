"""Numbers that come more than once in a file."""

from collections import Counter, defaultdict
from typing import NamedTuple

from datapool.formats.delivery import Delivery, Piece
from datapool.validators.framework import Finding
from datapool.validators.identifiers import CONFLICTING_DUPLICATES, DUPLICATE_NUMBER


class Distinct(NamedTuple):
    pieces: list[Piece]
    refused: set[str]
    findings: list[Finding]


def without_duplicates(delivery: Delivery) -> Distinct:
    """Of equal copies the first is used. Copies that differ are all refused."""
    repeated = {
        key for key, times in Counter(piece.key for piece in delivery.pieces).items() if key and times > 1
    }
    copies: dict[str, list[Piece]] = defaultdict(list)
    for piece in delivery.pieces if repeated else ():
        if piece.key in repeated:
            copies[piece.key].append(piece)

    refused, findings = set(), []
    for key, (first, *others) in copies.items():
        check = DUPLICATE_NUMBER
        if not _alike(delivery, first, others):
            check = CONFLICTING_DUPLICATES
            refused.add(key)
        findings += [
            check.finding(f"The number is also on line {first.line}.", key, "number", key, other.line)
            for other in others
        ]

    def is_used(piece: Piece) -> bool:
        return piece.key not in copies or (piece is copies[piece.key][0] and piece.key not in refused)

    return Distinct(list(filter(is_used, delivery.pieces)) if copies else delivery.pieces, refused, findings)


def _alike(delivery: Delivery, first: Piece, others: list[Piece]) -> bool:
    def content(piece: Piece) -> object:
        entry, _ = delivery.read(piece)
        return entry.intent, entry.article, entry.product

    differently_spelt = [other for other in others if other.digest != first.digest]
    expected = content(first) if differently_spelt else None
    return all(content(other) == expected for other in differently_spelt)
