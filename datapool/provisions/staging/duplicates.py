"""Numbers that come more than once in a file."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from xxhash import xxh3_128_digest

from datapool.formats.delivery import Delivery, Piece
from datapool.formats.packing import Packed, are_many
from datapool.phrases import say
from datapool.records.documents import to_json
from datapool.records.keys import number_of
from datapool.records.places import locate
from datapool.validators.framework import Finding, Rules, refuses
from datapool.validators.identifiers import DUPLICATE_NUMBER
from datapool.validators.questions import CONFLICTING_DUPLICATES


class Distinct(NamedTuple):
    pieces: Collection[Piece]
    # A copy of each record of which none is used.
    refused: list[Piece]
    findings: list[Finding]


def without_duplicates(delivery: Delivery, rules: Rules) -> Distinct:
    """Of equal copies the first is used. For copies that differ, the supplier chooses."""
    # The delivery would keep its set, and very many keys should not take memory while the records are read.
    keys = {piece.key for piece in delivery.pieces} if are_many(delivery.pieces) else delivery.keys
    if len(keys) == len(delivery.pieces):
        return Distinct(delivery.pieces, [], [])
    times = Counter(piece.key for piece in delivery.pieces)
    repeated = {key for key in times if key and times[key] > 1}
    copies: dict[str, list[Piece]] = defaultdict(list)
    for piece in delivery.pieces:
        if piece.key in repeated:
            copies[piece.key].append(piece)

    used: dict[str | None, Piece] = {}
    findings, differing = [], _differing(delivery, copies.values())
    for key, (first, *others) in copies.items():
        check = CONFLICTING_DUPLICATES if key in differing else DUPLICATE_NUMBER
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
    # A later copy of a product must still come before its articles.
    ahead = sorted((one for one in used.values() if one.kind == "product"), key=attrgetter("offset"))
    rest = (
        one
        for one in delivery.pieces
        if one.key not in repeated or (one.kind != "product" and used.get(one.key) == one)
    )
    pieces = (Packed if are_many(delivery.pieces) else list)(chain(ahead, rest))
    return Distinct(pieces, [some[0] for key, some in copies.items() if key not in used], findings)


def _differing(delivery: Delivery, copies: Iterable[list[Piece]]) -> set[str | None]:
    """The keys whose copies say different things."""
    doubtful = [
        piece
        for some in copies
        if not some[0].digest or any(one.digest != some[0].digest for one in some)
        for piece in some
    ]
    contents: dict[str | None, set[bytes]] = defaultdict(set)
    # In the file's order, in which a reader parses a product once for all its articles.
    for piece in sorted(doubtful, key=attrgetter("offset")):
        entry, _ = delivery.read(piece)
        content = entry.intent, entry.article, entry.product, piece.product_key, piece.product_gtin
        contents[piece.key].add(xxh3_128_digest(to_json(content)))
    return {key for key, found in contents.items() if len(found) > 1}
