"""Which stored file each of a product's media gets: the archive's, else the one that the pool has."""

from collections.abc import Collection, Iterable
from functools import cache

from msgspec.structs import replace

from datapool.formats.enclosures import Enclosures, folded, is_url
from datapool.media import store
from datapool.provisions.staging.job import Job
from datapool.records.model import Media, Product, StoredFile


def name_of(media: Media) -> str:
    return media.source or media.file_name or ""


def pool_name(media: Media) -> str:
    """Short enough for an index."""
    return folded(name_of(media))[-500:]


def stored_by_name(media: list[Media]) -> dict[str, StoredFile]:
    """Every file. Where `a.png` and `A.png` differ, one goes by a name that no folded one can be."""
    named = {pool_name(one): one.stored for one in media if one.stored}
    hidden = (one.stored for one in media if one.stored and one.stored != named[pool_name(one)])
    return named | {f"SHA-256 {file.sha256}": file for file in hidden}


def missing_names(media: Iterable[Media]) -> list[str]:
    return [name for one in media if not one.stored and (name := name_of(one)) and not is_url(name)]


class Attacher:
    def __init__(self, job: Job, enclosures: Enclosures | None) -> None:
        self._job, self._enclosures = job, enclosures
        self._keep = cache(lambda member: store.keep(job.pool.store, member.path))

    def attach(self, products: list[tuple[Product, Product | None]]) -> None:
        """Each delivered product comes with MASTER's. Whatever a file itself says is stored does not count.

        The pool is asked only for names that are new to a product, so reading it again changes nothing.
        """
        if not self._job.has_files and not self._enclosures:
            for media in (media for new, _ in products for media in new.media):
                media.stored = None
            return
        own = [{pool_name(one): one.stored for one in old.media} if old else {} for _, old in products]
        pairs = list(zip((new for new, _ in products), own, strict=True))
        pooled = self._in_pool(
            {name for new, had in pairs for name in set(map(pool_name, new.media)) - set(had)}
        )
        for new, had in pairs:
            for media in new.media:
                name = pool_name(media)
                media.stored = self._newest(media, had.get(name, pooled.get(name)))

    def refreshed(self, media: list[Media]) -> list[Media]:
        """With the archive's files, and otherwise as they are."""
        if not self._enclosures:
            return media
        return [replace(one, stored=self._newest(one, one.stored)) for one in media]

    def _newest(self, media: Media, held: StoredFile | None) -> StoredFile | None:
        if not self._enclosures:
            return held
        member = self._enclosures.member(media.source, media.file_name, replacing=held is not None)
        return self._keep(member) if member else held

    def _in_pool(self, names: Collection[str]) -> dict[str, StoredFile]:
        if not names or not self._job.has_files:
            return {}
        rows = self._job.connection.execute(
            """
            SELECT wanted, sha256, type, size FROM unnest(%s::text[]) AS wanted, LATERAL (
                SELECT f.* FROM stored_files f JOIN records r ON (r.id, r.run_id) = (f.record_id, f.run_id)
                WHERE f.supplier_id = %s AND f.name = wanted
                ORDER BY f.run_id DESC, f.record_id DESC LIMIT 1
            ) latest
            """,
            [list(names), self._job.supplier_id],
        )
        return {name: StoredFile(*file) for name, *file in rows}
