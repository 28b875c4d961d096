"""Who may fetch a stored file: whoever may see a version of a product that names it."""

from sqlalchemy import select

from datapool.accounts.actors import Actor
from datapool.consumers.catalogue import get_record
from datapool.database import MAX_POOL_ID
from datapool.errors import NotFound
from datapool.master.tables import versions
from datapool.pool import Pool
from datapool.provisions.queries import get_provision
from datapool.records import documents
from datapool.records.model import AnyRecord, Media, Product


def published_media(pool: Pool, actor: Actor, product_id: int, sha256: str) -> Media:
    return _with_file(get_record(pool, actor, product_id, "product").record, sha256)


def staged_media(pool: Pool, actor: Actor, provision_id: int, product_id: int, sha256: str) -> Media:
    """As a provision would leave the product. That is for its supplier and the operator."""
    run_id = get_provision(pool, actor, provision_id).run_id
    query = select(versions.c.document).filter_by(run_id=run_id, record_id=min(product_id, MAX_POOL_ID))
    with pool.engine.connect() as connection:
        document = connection.scalar(query)
    return _with_file(documents.decode(document, None) if document else None, sha256)


def _with_file(record: AnyRecord | None, sha256: str) -> Media:
    for media in record.media if isinstance(record, Product) else ():
        if media.stored and media.stored.sha256 == sha256:
            return media
    raise NotFound("The product has no such file.")
