"""The archive's files against all of the supplier's products, also those that were skipped or not sent.

So a piece's digest need not know of files, and pictures can come alone.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from datapool.errors import UnreadableFile
from datapool.formats.archives.member import listed
from datapool.formats.delivery import Delivery
from datapool.formats.enclosures import Enclosures, Fit, contested
from datapool.formats.unpack import looks_like_data, refuse_unread_data, unread
from datapool.master import stored
from datapool.media import store
from datapool.parallel import in_order
from datapool.phrases import say
from datapool.provisions.staging.attaching import Attacher, missing_names
from datapool.provisions.staging.job import Job, id_batches
from datapool.provisions.staging.removal import refused_products
from datapool.provisions.staging.writer import Writer
from datapool.provisions.summary import Summary
from datapool.records.model import EXPIRED, Media
from datapool.validators.files import AMBIGUOUS_FILE, MISSING_FILES, UNUSED_FILES
from datapool.validators.framework import Finding

SHOWN_NAMES = 5

# The supplier's products as they will be once the run is published.
_STAGED = "SELECT * FROM versions WHERE run_id = %(run)s AND kind = 'product'"
_ALL = f"""
    {_STAGED} UNION ALL
    SELECT v.* FROM records r JOIN versions v ON (v.run_id, v.record_id) = (r.run_id, r.id)
    WHERE r.supplier_id = %(supplier)s AND r.kind = 'product'
        AND NOT EXISTS (SELECT FROM versions WHERE run_id = %(run)s AND record_id = r.id)
"""
# A record that was up to date with a product stays so when only its files change.
_CARRY_MAPPINGS = """
    INSERT INTO traces (
        run_id, key, digest, article_id, article_run_id, product_id, product_run_id, replay, refused
    )
    SELECT v.run_id, m.key, m.digest, m.article_id, m.article_run_id, m.product_id, v.run_id, m.replay, false
    FROM channel_mappings m
    JOIN versions v ON (v.record_id, v.previous_run_id) = (m.product_id, m.product_run_id)
    WHERE m.channel_id = %s AND v.run_id = %s AND v.record_id = ANY(%s::bigint[])
    ON CONFLICT DO NOTHING
"""


class _WithMedia(msgspec.Struct, gc=False):
    media: list[Media] = []


_decode = msgspec.json.Decoder(_WithMedia).decode


class Naming(NamedTuple):
    """What the products make of the archive's files."""

    fits: dict[str, Fit]
    # Those that name one, and that the run has not changed.
    unstaged: list[int]
    # Names that keep their stored file, because the archive's namesake lies in another folder.
    withheld: set[str]


def find_naming(job: Job, enclosures: Enclosures | None) -> Naming:
    naming = Naming({}, [], set())
    if not enclosures:
        return naming
    query, names = f"SELECT record_id, run_id, document FROM ({_ALL}) products", _names(job)
    for record_id, run_id, document in job.connection.cursor().stream(query, names, size=200):
        media = _decode(document).media
        found = [enclosures.first_fit(one.source, one.file_name) for one in media]
        naming.fits.update(filter(None, found))
        if any(found) and run_id != job.run_id:
            naming.unstaged.append(record_id)
        for one, named in zip(media, found, strict=True):
            held = one.stored and one.stored.sha256
            if named and named[1].contradicts and held and held != store.digest_of(named[1].members[0].path):
                naming.withheld.add(named[0])
    return naming


def bar_contested(enclosures: Enclosures | None, naming: Naming) -> bool:
    """Whether names have taken files that are not theirs, so that the delivery must be staged again."""
    barred = set().union(*contested(naming.fits))
    if not enclosures or barred <= enclosures.barred:
        return False
    enclosures.barred |= barred
    return True


def stage_files(
    job: Job, delivery: Delivery, naming: Naming, described: Collection[int], refused: set[str | None]
) -> Summary:
    def work(ids: list[int], _: object) -> tuple[Summary, list[int]]:
        writer, changed = Writer(job), []
        for old in stored.by_id(job.connection, ids).values():
            if (media := attacher.refreshed(old.record.media)) != old.record.media:
                writer.put(old.id, old, replace(old.record, media=media), old.identity)
                changed.append(old.id)
                writer.summary.count(["product"], "unchanged", -(old.id in described))
            elif delivery.is_files_alone:
                writer.summary.count(["product"], "unchanged")
        return writer.finish(), changed

    writer, attacher, changed = Writer(job), Attacher(job, delivery.enclosures), []
    total = Summary()
    if delivery.enclosures:
        writer.report(_check_files(delivery, delivery.enclosures, naming))
        batches = id_batches(set(naming.unstaged) - refused_products(job, delivery, refused))
        for summary, ids in in_order(work, batches, job.pool.settings.cores):
            total.add(summary)
            changed += ids
        job.connection.execute(_CARRY_MAPPINGS, [job.channel_id, job.run_id, changed])
    writer.report(_check_missing(job, delivery))
    total.add(writer.finish())
    return total


def _check_files(delivery: Delivery, enclosures: Enclosures, naming: Naming) -> Iterator[Finding]:
    named = {member for fit in naming.fits.values() for member in fit.members}
    unused = sorted(set(enclosures.members) - named, key=lambda one: (not looks_like_data(one), one))
    alone = delivery.is_files_alone
    if alone and (
        meant := [one for one in unused if looks_like_data(one) and not one.name.lower().endswith(".txt")]
    ):
        raise unread(meant)
    refuse_unread_data(delivery, unused)
    if alone and not named:
        raise UnreadableFile(
            say(
                "The archive holds no catalogue, and no published product names its files ({files}). "
                "Publish the catalogue first, or send it in the same archive.",
                files=listed(unused),
            )
        )
    if unused:
        message = say("Files that no product names, and that are not stored: {count}.", count=len(unused))
        yield UNUSED_FILES.finding(message, None, "media", listed(unused))
    losing, tied = contested(naming.fits)
    for name, fit in sorted(naming.fits.items()):
        if len(fit.members) > 1:
            message = say("Different files fit it equally well: {files}.", files=listed(fit.members))
            yield AMBIGUOUS_FILE.finding(message, None, "media", name)
        elif name in tied:
            message = say("{file} fits another name or address just as well.", file=listed(fit.members))
            yield AMBIGUOUS_FILE.finding(message, None, "media", name)
        elif name in naming.withheld and name not in losing:
            message = say(
                "{file} lies in another folder, so it does not replace the stored file.",
                file=listed(fit.members),
            )
            yield AMBIGUOUS_FILE.finding(message, None, "media", name)


def _check_missing(job: Job, delivery: Delivery) -> Iterator[Finding]:
    """A supplier who never sends files has buyers who get them elsewhere, and is not told every night."""
    sends_files = job.has_files or bool(delivery.enclosures)
    if delivery.parameters.skip_media or not (sends_files or delivery.enclosures is not None):
        return
    whole = bool(delivery.enclosures) or (sends_files and delivery.type == "complete")
    lacking = f"FROM ({_ALL if whole else _STAGED}) p WHERE missing_files > 0 AND status_code <> '{EXPIRED}'"
    [(products, first)] = job.connection.execute(
        f"""
        SELECT count(*), (array_agg(ARRAY[run_id, record_id] ORDER BY number, record_id))[:{SHOWN_NAMES}]
        {lacking}
        """,
        _names(job),
    )
    if not products:
        return
    names: set[str] = set()
    for version in first:
        query = "SELECT document FROM versions WHERE run_id = %s AND record_id = %s"
        [(document,)] = job.connection.execute(query, version)
        names.update(missing_names(_decode(document).media))
    examples = ", ".join(sorted(names)[:SHOWN_NAMES])
    message = say(
        "Products that name a file which has no URL, and is neither in the archive nor in the pool: "
        "{count}. For example: {names}.",
        count=products,
        names=examples[:300],
    )
    # The value decides whether a finding counts as new.
    yield MISSING_FILES.finding(message, None, "media", str(products) if sends_files else None)


def _names(job: Job) -> dict[str, int]:
    return {"run": job.run_id, "supplier": job.supplier_id}
