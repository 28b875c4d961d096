"""What a mutation's checks across records need to know of MASTER."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from datapool.formats.delivery import Delivery
from datapool.master import stored
from datapool.provisions.staging.job import Job
from datapool.records.keys import SEPARATOR, number_of
from datapool.records.model import EXPIRED, Kind
from datapool.validators.across import NothingOutside, Outside
from datapool.validators.survey import successors_of


def outside_of(job: Job, delivery: Delivery, leaving: set[int], kind: Kind) -> Outside:
    if delivery.matched and job.has_master:
        return RestOfMaster(job, delivery.keys, kind, leaving | delivery.record_ids)
    if delivery.type == "complete" or not job.has_master:
        return NothingOutside()
    return RestOfMaster(job, delivery.keys, kind)


@dataclass
class RestOfMaster:
    job: Job
    # The file speaks for these keys itself, deleted ones too.
    in_file: Collection[str | None]
    kind: Kind
    # And for these records, whatever their numbers were.
    ids: Collection[int] = ()

    def having(self, numbers: Collection[str]) -> list[str]:
        return [number for number, _, _ in self._live(numbers, ())]

    def by_gtin(self, gtins: Collection[str]) -> dict[str, str]:
        return {gtin: number for number, gtin, _ in self._live((), gtins)}

    def successors(self, numbers: Collection[str]) -> dict[str, tuple[str, ...]]:
        product_ids = {number: product_id for number, _, product_id in self._live(numbers, ()) if product_id}
        products = stored.by_id(self.job.connection, set(product_ids.values()))
        return {
            number: successors_of(products[product_id].record) for number, product_id in product_ids.items()
        }

    def _live(self, numbers: Collection[str], gtins: Collection[str]) -> list[tuple[str, str, int | None]]:
        if not numbers and not gtins:
            return []
        rows = self.job.connection.execute(
            """
            SELECT number, gtin, CASE kind WHEN 'product' THEN id ELSE product_id END, id FROM records
            WHERE (number = ANY(%b::text[]) OR gtin = ANY(%b::text[]))
                AND supplier_id + 0 = %s AND kind = %s AND NOT removed
                AND (kind = 'article' OR status_code <> %s)
            ORDER BY id DESC
            """,
            [list(numbers), list(gtins), self.job.supplier_id, self.kind, EXPIRED],
        )
        return [
            row[:3] for row in rows.fetchall() if row[0] not in self._spoken_for and row[3] not in self.ids
        ]

    @cached_property
    def _spoken_for(self) -> Collection[str | None]:
        if self.kind == "article":
            return self.in_file
        return {number_of(key) for key in self.in_file if key and SEPARATOR in key}
