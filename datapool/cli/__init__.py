"""The `datapool` command. It acts as one person, the operator.

Commands import what they need when they run, so that `--help` and mistakes answer at once.
"""

import gc

import click

from datapool.cli import accounts, channels, checks, maintenance, provisions, records, reference, service
from datapool.cli.common import Commands


@click.group(cls=Commands)
@click.version_option(package_name="datapool")
def main() -> None:
    """An open supplier data pool. Settings are DATAPOOL_* environment variables."""
    # Records are freed by reference counting. Looking for cycles after every few thousand objects, as
    # Python does by default, takes much of a provision's time.
    gc.set_threshold(100_000)


for command in (
    *service.COMMANDS,
    *accounts.COMMANDS,
    *channels.COMMANDS,
    *provisions.COMMANDS,
    *checks.COMMANDS,
    *reference.COMMANDS,
    *records.COMMANDS,
    *maintenance.COMMANDS,
):
    main.add_command(command)
