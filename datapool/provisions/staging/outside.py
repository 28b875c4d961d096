"""What a mutation's checks across records need to know of MASTER."""

from collections.abc import Collection
from dataclasses import dataclass

from datapool.master import stored
from datapool.provisions.staging.job import Job
from datapool.validators.across import successors_of


@dataclass
class RestOfMaster:
    job: Job
    # The file speaks for these numbers itself, deleted ones too.
    in_file: Collection[str | None]

    def having(self, numbers: Collection[str]) -> list[str]:
        return [number for number, _, _ in self._articles(numbers, ())]

    def by_gtin(self, gtins: Collection[str]) -> dict[str, str]:
        return {gtin: number for number, gtin, _ in self._articles((), gtins)}

    def successors(self, numbers: Collection[str]) -> dict[str, list[str]]:
        product_ids = {
            number: product_id for number, _, product_id in self._articles(numbers, ()) if product_id
        }
        products = stored.by_id(self.job.connection, set(product_ids.values()))
        return {
            number: successors_of(products[product_id].record) for number, product_id in product_ids.items()
        }

    def _articles(
        self, numbers: Collection[str], gtins: Collection[str]
    ) -> list[tuple[str, str, int | None]]:
        if not numbers and not gtins:
            return []
        rows = self.job.connection.execute(
            """
            SELECT number, gtin, product_id FROM records
            WHERE (number = ANY(%b::text[]) OR gtin = ANY(%b::text[]))
                AND supplier_id + 0 = %s AND kind = 'article' AND NOT removed
            ORDER BY id DESC
            """,
            [list(numbers), list(gtins), self.job.supplier_id],
        )
        return [row for row in rows.fetchall() if row[0] not in self.in_file]
