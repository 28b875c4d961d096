"""The file store: all that the pool's processes share besides PostgreSQL and Redis.

uploads/KEY           provisions' files and channels' samples
media/AB/SHA256       suppliers' pictures and documents
reference/NAME        ETIM releases and schemas
exports/ID.csv.gz     what each recent export left out
keys/, secret-key     secrets that the pool has generated
store-id              ties the store to its database
thumbnails/, incoming/, drop/    what can be made again, or is on its way in
"""

from collections.abc import Callable
from functools import cache

from datapool.errors import PoolError
from datapool.settings import Settings
from datapool.storage.folder import FolderStore
from datapool.storage.store import Store, Stored

__all__ = ["FolderStore", "Store", "Stored", "content_of", "made_once", "store_of"]


@cache
def store_of(settings: Settings) -> Store:
    if not settings.s3_url:
        return FolderStore(settings.store_folder or settings.home)
    try:
        from datapool.storage.bucket import BucketStore
    except ModuleNotFoundError:
        raise PoolError('DATAPOOL_S3_URL needs boto3. In a checkout, run: pip install ".[s3]"') from None
    return BucketStore(settings)


def content_of(store: Store, key: str) -> bytes | None:
    try:
        with store.open(key) as file:
            return file.read()
    except FileNotFoundError:
        return None


def made_once(store: Store, key: str, make: Callable[[], bytes]) -> bytes:
    """Of two processes that start together, one wins and both get its content."""
    if (content := content_of(store, key)) is None:
        store.add(key, make())
        with store.open(key) as file:
            return file.read()
    return content
