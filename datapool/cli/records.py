import sys
from contextlib import closing
from typing import TYPE_CHECKING

import click

from datapool.cli.common import printable, the_pool

if TYPE_CHECKING:
    from datapool.exports.selections import FormatName


@click.command()
@click.option("--supplier", required=True, metavar="CODE")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["jsonl", "csv", "xlsx", "bmecat", "xchange"]),
    default="jsonl",
)
@click.option("--clean-set", is_flag=True, help="The removed articles instead.")
@click.option("--public", is_flag=True, help="Only what consumers see: no restricted prices and no extra.")
def export(supplier: str, format_name: FormatName, clean_set: bool, public: bool) -> None:
    """Write a supplier's records in MASTER to standard output.

    What the format cannot carry, and the cursor from which the change feed goes on, go to standard error.
    """
    from datapool.accounts.actors import COMMAND_LINE
    from datapool.accounts.companies import find_supplier
    from datapool.consumers.access import without_grants
    from datapool.consumers.changes import snapshot
    from datapool.exports.formats import blocks, content_of
    from datapool.exports.losses import Losses
    from datapool.exports.selections import Selection

    if format_name == "xlsx" and sys.stdout.isatty():
        raise click.UsageError("A workbook is not text. Send it to a file, with > export.xlsx.")
    pool = the_pool()
    with pool.transaction() as session:
        supplier_id = find_supplier(session, COMMAND_LINE, supplier).id
    reader = without_grants(supplier_id) if public else COMMAND_LINE
    selection = Selection(format_name, [supplier], clean_set=clean_set)
    losses = Losses(lambda loss: print(printable(str(loss)), file=sys.stderr))
    with (
        snapshot(pool, reader) as now,
        closing(blocks(content_of(now, selection), selection, losses)) as file,
    ):
        sys.stdout.buffer.writelines(file)
    if losses.records or losses.values:
        click.echo(
            f"Records left out: {losses.records:,}. Values left out or altered: {losses.values:,}.", err=True
        )
    click.echo(f"Cursor: {now.cursor}", err=True)


COMMANDS = [export]
