import sys
from contextlib import closing

import click

from datapool.cli.common import the_pool


@click.command()
@click.option("--supplier", required=True, metavar="CODE")
@click.option("--format", "_format", type=click.Choice(["jsonl"]), default="jsonl")
@click.option("--clean-set", is_flag=True, help="The removed articles instead.")
@click.option("--public", is_flag=True, help="Only what consumers see: no restricted prices and no extra.")
def export(supplier: str, _format: str, clean_set: bool, public: bool) -> None:
    """Write a supplier's records in MASTER to standard output."""
    from datapool.accounts.actors import COMMAND_LINE
    from datapool.accounts.companies import find_supplier
    from datapool.consumers.access import without_grants
    from datapool.consumers.catalogue import Query, stream_records

    pool = the_pool()
    with pool.transaction() as session:
        supplier_id = find_supplier(session, COMMAND_LINE, supplier).id
    reader = without_grants(supplier_id) if public else COMMAND_LINE
    with closing(stream_records(pool, reader, Query(supplier=supplier, clean_set=clean_set))) as records:
        sys.stdout.buffer.writelines(record.json() + b"\n" for record in records)


COMMANDS = [export]
