"""The peer for tables: django-import-export in bulk mode, a preview and then the import.

It is run as a program, and prints its time as JSON. Start-up and making the table are not timed.
"""

import json
import sys
import time
from decimal import Decimal
from pathlib import Path

import django
from django.conf import settings
from psycopg.conninfo import conninfo_to_dict

path, url, is_first = Path(sys.argv[1]), sys.argv[2], sys.argv[3] == "first"
options = conninfo_to_dict(url)
database = {"ENGINE": "django.db.backends.postgresql", "NAME": options.pop("dbname"), "OPTIONS": options}
settings.configure(DATABASES={"default": database}, INSTALLED_APPS=["benchmarks"])
django.setup()

import tablib  # noqa: E402
from django.db import connection, models  # noqa: E402
from import_export import instance_loaders, resources  # noqa: E402


class Article(models.Model):
    id = models.TextField(primary_key=True)
    number, gtin, maker, maker_number, brand, series = (models.TextField() for _ in range(6))
    name, description, unit, discount_group, country, customs_number, picture = (
        models.TextField() for _ in range(7)
    )
    per_box, grams, delivery_days, stock = (models.IntegerField() for _ in range(4))
    price, discount, kilograms, net_price = (
        models.DecimalField(max_digits=14, decimal_places=4) for _ in range(4)
    )
    title = models.TextField()

    class Meta:
        app_label = "benchmarks"


class Articles(resources.ModelResource):
    class Meta:
        model = Article
        use_bulk, batch_size, skip_html_diff = True, 1000, True
        # The quickest settings for each: an empty table needs no look-up, and a full one few updates.
        force_init_instance = skip_diff = is_first
        skip_unchanged, report_skipped = not is_first, False
        instance_loader_class = (
            instance_loaders.ModelInstanceLoader if is_first else instance_loaders.CachedInstanceLoader
        )

    def before_import_row(self, row: dict[str, object], **_: object) -> None:
        """The plan's three scripts."""
        row["title"] = f"{row['brand']} {row['name']}"
        row["kilograms"] = Decimal(str(row["grams"])) / 1000
        row["net_price"] = round(Decimal(str(row["price"])) * (1 - Decimal(str(row["discount"])) / 100), 2)


if is_first:
    with connection.schema_editor() as editor:
        editor.execute("DROP TABLE IF EXISTS benchmarks_article")
        editor.create_model(Article)
started = time.perf_counter()
for dry_run in (True, False):
    rows = tablib.Dataset().load(path.read_text(), "csv")
    result = Articles().import_data(rows, dry_run=dry_run, raise_errors=True, use_transactions=True)
print(
    json.dumps(
        {"seconds": time.perf_counter() - started, "written": result.totals["new"] + result.totals["update"]}
    )
)
