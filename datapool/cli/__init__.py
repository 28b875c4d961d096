"""The `datapool` command. It acts as one person, the operator.

Commands import what they need when they run, so that `--help` and mistakes answer at once.
"""

import click

from datapool.cli import accounts, checks, provisions, records, service
from datapool.cli.common import Commands


@click.group(cls=Commands)
@click.version_option(package_name="datapool")
def main() -> None:
    """An open supplier data pool. Settings are DATAPOOL_* environment variables."""


for command in (
    *service.COMMANDS,
    *accounts.COMMANDS,
    *provisions.COMMANDS,
    *checks.COMMANDS,
    *records.COMMANDS,
):
    main.add_command(command)
