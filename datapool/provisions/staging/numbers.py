"""No two live articles, or products of one maker, have one number. One must give it up for the other."""

from collections.abc import Collection, Iterator, Mapping

from datapool.formats.delivery import Delivery, Piece
from datapool.phrases import say
from datapool.provisions.staging.hindsight import Hindsight
from datapool.records.keys import number_of
from datapool.validators.plans import NUMBER_TAKEN


def kept_numbers(takers: Mapping[int, int | None], moving: Collection[int | None]) -> Iterator[int]:
    """The holders that keep theirs. `takers` names who wants each one's, and must then keep its own too."""
    for first in (holder for holder in takers if holder not in moving):
        holder: int | None = first
        while holder is not None and holder in takers:
            yield holder
            holder = takers[holder] if takers[holder] in moving else None


def refuse_taken_numbers(
    delivery: Delivery,
    pieces: Collection[Piece],
    refused: set[str | None],
    removed: set[int],
    into: Hindsight,
) -> bool:
    """Returns whether it refused any."""
    if not delivery.matched or not (holders := delivery.matched.holders):
        return False
    stopped = refused | into.refused
    accepted = [one for one in pieces if one.key not in stopped]
    waiting = {holders[piece.key]: piece for piece in accepted if piece.key in holders}
    takers = {holder: piece.record_id for holder, piece in waiting.items()}
    kept = list(kept_numbers(takers, removed | {piece.record_id for piece in accepted}))
    for piece in map(waiting.__getitem__, kept):
        into.refused.add(piece.key or "")
        message = say("Another article has this number in MASTER, and keeps it.")
        if piece.kind == "product":
            message = say("Another product of this manufacturer has this number in MASTER, and keeps it.")
        number = number_of(piece.key)
        into.findings.append(NUMBER_TAKEN.finding(message, number, "number", number, piece.line))
    return bool(kept)
