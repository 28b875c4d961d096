"""*Only on insert*, where a plan could not tell which records are new until they were recognised."""

from msgspec.structs import replace

from datapool.formats.delivery import Delivery, Piece
from datapool.provisions.staging.identity import Known
from datapool.records.entry import Entry


def read_as_recognised(delivery: Delivery, piece: Piece, entry: Entry, known: Known) -> Entry | None:
    """For a renumbered record, and a known article with a new product. None if the entry holds as it is."""
    own = known.product if piece.kind == "product" else known.article
    gets_product = entry.product and not known.product
    if not own or (piece.record_id and not gets_product):
        return None
    as_known, _ = delivery.read(replace(piece, record_id=own.id))
    as_new, _ = delivery.read(replace(piece, record_id=None))
    if gets_product and as_new.product != as_known.product:
        return replace(as_new, article=as_known.article, volatile=True)
    return None if piece.record_id or as_new == as_known else replace(as_known, volatile=True)
