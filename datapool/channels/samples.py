"""A channel's sample: keeping it, and looking into it."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from datapool.accounts.actors import Actor
from datapool.channels.changing import changing
from datapool.channels.setups import Sample, Setup, get_setup
from datapool.errors import Conflict, TooLarge
from datapool.formats.tables import Table, find_layout, found_layout, read_tables
from datapool.formats.tables.layout import Layout
from datapool.plans.opening import sample_table
from datapool.pool import Pool
from datapool.provisions import intake
from datapool.provisions.models import Provision
from datapool.settings import Settings
from datapool.storage import store_of
from datapool.storage.uploads import Arrival, Copy, Upload, upload_key

# It is read while somebody waits for a page.
MAX_SAMPLE_BYTES = 100 * 1024**2
GLIMPSED_ROWS, GLIMPSED_VALUES, GLIMPSED_LENGTH = 200, 30, 200


class Glimpse(NamedTuple):
    """A file as a stored layout reads it."""

    found: Layout
    # By record set and column: the first few different ones.
    values: dict[str, dict[str, list[str]]]


def sample_of(setup: Setup) -> Sample:
    if not setup.sample:
        raise Conflict(f"Channel {setup.channel.name} has no sample yet. Give it one with New sample.")
    return setup.sample


def path_of(settings: Settings, sample: Sample) -> Path:
    if isinstance(sample.file, Path):
        _require_small(sample, sample.file.stat().st_size)
        return sample.file
    if not (stored := store_of(settings).find(sample.file)):
        raise Conflict(f"The pool no longer has {sample.name}. Give the channel a new sample.")
    _require_small(sample, stored.size)
    return store_of(settings).cached(sample.file)


def _require_small(sample: Sample, size: int) -> None:
    if size > MAX_SAMPLE_BYTES:
        raise TooLarge(f"{sample.name} is over 100 MB, the most for a sample. A part of it is enough.")


def layout_of(settings: Settings, sample: Sample, corrected: Layout | None = None) -> Layout:
    with sample_table(path_of(settings, sample), settings) as path:
        return find_layout(path, settings, corrected)


def tables_of(settings: Settings, sample: Sample, layout: Layout) -> dict[str, Table]:
    with sample_table(path_of(settings, sample), settings) as path:
        return read_tables(path, layout, settings)


def glimpse(settings: Settings, sample: Sample, layout: Layout) -> Glimpse:
    return _glimpse(settings, sample, msgspec.json.encode(layout))


# Each page of the editor needs it, and a stored file never changes.
@lru_cache(maxsize=8)
def _glimpse(settings: Settings, sample: Sample, encoded: bytes) -> Glimpse:
    layout = msgspec.json.decode(encoded, type=Layout)
    tables = tables_of(settings, sample, layout)
    return Glimpse(found_layout(tables, layout), {name: _values(table) for name, table in tables.items()})


def _values(table: Table) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {name: [] for name in table.columns}
    for index in range(min(len(table.rows), GLIMPSED_ROWS)):
        for name, cell in table.shown(index).items():
            values[name].append(cell.strip()[:GLIMPSED_LENGTH])
    return {name: list(dict.fromkeys(filled))[:GLIMPSED_VALUES] for name, filled in values.items()}


@contextmanager
def _arriving(settings: Settings, sample: Sample) -> Iterator[Arrival]:
    if isinstance(sample.file, str):
        with closing(Copy(settings, sample.file)) as copy:
            yield copy
    else:
        with closing(Upload(settings)) as upload, sample.file.open("rb") as content:
            shutil.copyfileobj(content, upload.file)
            yield upload


@contextmanager
def kept(settings: Settings, sample: Sample) -> Iterator[str]:
    """Yields the key of the channel's own copy, which stays unless the block refuses it."""
    with _arriving(settings, sample) as arrival, arrival.keep():
        yield arrival.key


def discard_sample(pool: Pool, key: str | None) -> None:
    if key:
        pool.store.delete(upload_key(key))


def replace_sample(pool: Pool, actor: Actor, supplier: str, name: str, sample: Sample) -> None:
    actor.require_reviewer()
    if layout := get_setup(pool, actor, supplier, name).transfer_plan.layout:
        tables_of(pool.settings, sample, layout)
    with kept(pool.settings, sample) as key, changing(pool, actor, supplier, name) as (session, channel):
        former = channel.sample_key
        channel.sample_key, channel.sample_name = key, intake.plain_name(sample.name)
        actor.audit(session, "replaced sample", f"{name}: {channel.sample_name}", channel.supplier_id)
    discard_sample(pool, former)


def deliver_sample(pool: Pool, actor: Actor, setup: Setup) -> Provision:
    sample = sample_of(setup)
    with _arriving(pool.settings, sample) as upload:
        return intake.submit(pool, actor, setup.supplier.code, upload, sample.name, None, setup.channel.name)
