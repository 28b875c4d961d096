from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from datapool.cli.common import pairs, printable, the_pool
from datapool.errors import PoolError

if TYPE_CHECKING:
    from datapool.channels.setups import Setup
    from datapool.plans.suggestions import Suggested
    from datapool.pool import Pool

name = click.argument("name")
supplier = click.option("--supplier", required=True, metavar="CODE")


@click.group()
def channel() -> None:
    """Manage the channels through which suppliers deliver their own files."""


@channel.command("add")
@name
@supplier
@click.option("--sample", "path", required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--accept-suggestions", is_flag=True, help="Save the assignments that the headers suggest.")
@click.option(
    "--choose",
    "chosen",
    multiple=True,
    metavar="TARGET=COLUMN",
    callback=pairs,
    help="Accept the suggestions, and settle one that is in doubt. Repeat for more.",
)
def add(name: str, supplier: str, path: Path, accept_suggestions: bool, chosen: dict[str, str]) -> None:
    """Add a channel for files like the sample: CSV, XLSX, XLS, ODS, XML or JSON."""
    from datapool.accounts.actors import COMMAND_LINE
    from datapool.channels import lifecycle, suggesting
    from datapool.channels.setups import Sample
    from datapool.provisions.attribute_changes import list_attributes
    from datapool.storage.identity import require_own_store

    pool, sample = the_pool(), Sample(path, path.name)
    require_own_store(pool)
    attributes = list_attributes(pool, COMMAND_LINE, supplier)
    transfer_plan, suggested = lifecycle.first_plan(pool.settings, sample), None
    if accept_suggestions or chosen:
        suggested = suggesting.suggestions_for(pool.settings, sample, transfer_plan, attributes)
        transfer_plan = suggesting.accepted(transfer_plan, suggested, _answers(suggested, chosen))
    setup = lifecycle.add_channel(pool, COMMAND_LINE, supplier, name, sample, transfer_plan)
    _describe(pool, setup)
    for question in suggested.questions if suggested else ():
        if question.target not in chosen:
            columns = printable(", ".join(one.column for one in question.candidates))
            click.echo(
                f"In doubt, so not assigned: {question.target} ({question.caption}). It may be: {columns}."
            )


def _answers(suggested: Suggested, chosen: dict[str, str]) -> list[str | None]:
    asked = [question.target for question in suggested.questions]
    if strange := chosen.keys() - asked:
        raise PoolError(f"{min(strange)} is not in doubt. Those that are: {', '.join(asked) or 'none'}.")
    return list(map(chosen.get, asked))


def _describe(pool: Pool, setup: Setup) -> None:
    from datapool.channels.captions import Captions
    from datapool.channels.drafts import refusals

    transfer_plan, code, name = setup.transfer_plan, setup.supplier.code, setup.channel.name
    assert transfer_plan.layout
    used = Captions(transfer_plan, setup.attributes).by_column()
    click.echo(f"Added channel {name}, which reads {setup.reads}.")
    for record_set in transfer_plan.layout.record_sets:
        click.echo(printable(f"Record set {record_set.name}:"))
        width = max((len(column.name) for column in record_set.columns), default=0)
        for column in record_set.columns:
            users = ", ".join(used.get((record_set.name, column.name), ["-"]))
            click.echo(printable(f"  {column.name:{width}}  {column.type:7}  {users}"))
    if reasons := refusals(transfer_plan, setup.attributes):
        click.echo(printable(f"It takes no delivery yet. {reasons[0]}"))
    click.echo(f"Edit its plan at {pool.settings.url}/suppliers/{code}/channels/{name}")


@channel.command("list")
@supplier
def list_channels(supplier: str) -> None:
    """List a supplier's channels: name, what it reads, and the version of its plan."""
    from datapool.accounts.actors import COMMAND_LINE
    from datapool.channels.setups import list_setups

    for setup in list_setups(the_pool(), COMMAND_LINE, supplier):
        click.echo(f"{setup.channel.name}\t{setup.reads}\t{setup.number or '-'}")


@channel.command("export")
@name
@supplier
@click.option("--version", "number", type=int, help="An earlier one than that in force.")
def export(name: str, supplier: str, number: int | None) -> None:
    """Write a channel's plan to standard output, as TOML."""
    from datapool.accounts.actors import COMMAND_LINE
    from datapool.channels import plan_file, setups, versions

    pool = the_pool()
    setup = setups.get_setup(pool, COMMAND_LINE, supplier, name)
    version = setup if number is None else versions.get_version(pool, setup, number)
    click.echo(plan_file.written(version.transfer_plan), nl=False)


@channel.command("import")
@name
@click.argument("file", type=click.File("rb"))
@supplier
@click.option(
    "--new-key", is_flag=True, help="Go on if that changes the key, which discards the channel mappings."
)
def import_plan(name: str, file: BinaryIO, supplier: str, new_key: bool) -> None:
    """Put an exported plan in force, as a new version. A channel that does not exist is added."""
    from datapool.accounts.actors import COMMAND_LINE
    from datapool.channels import lifecycle, plan_file, setups, versions
    from datapool.channels.drafts import Draft, require_runnable
    from datapool.provisions.attribute_changes import list_attributes

    pool, transfer_plan = the_pool(), plan_file.parsed(file)
    present = {one.channel.name: one for one in setups.list_setups(pool, COMMAND_LINE, supplier)}
    if name not in present:
        require_runnable(transfer_plan, list_attributes(pool, COMMAND_LINE, supplier))
        lifecycle.add_channel(pool, COMMAND_LINE, supplier, name, None, transfer_plan)
        click.echo(f"Added channel {name}.")
        return
    draft = Draft(transfer_plan, present[name].number)
    try:
        number = versions.save(pool, COMMAND_LINE, supplier, name, draft, "Imported", new_key)
    except versions.KeyChanges as warning:
        raise PoolError(f"{warning} To go on, add --new-key.") from None
    _catch_up(pool, supplier)
    click.echo(f"Version {number} is in force.")


@channel.command("hand-over")
@name
@click.argument("numbers", nargs=-1)
@supplier
@click.option("--to", "heir", required=True, metavar="NAME")
def hand_over(name: str, numbers: tuple[str, ...], supplier: str, heir: str) -> None:
    """Give a channel's records to another: all of them, or those with these numbers."""
    from datapool.accounts.actors import COMMAND_LINE
    from datapool.channels import ownership

    pool = the_pool()
    count = ownership.hand_over(pool, COMMAND_LINE, supplier, name, heir, numbers)
    _catch_up(pool, supplier)
    click.echo(f"Records handed over to channel {heir}: {count:,}.")


@channel.command("delete")
@name
@supplier
@click.option("--to", "heir", metavar="NAME", help="Gets its records. Else the next that delivers them does.")
@click.confirmation_option(
    prompt="Its plan and its channel mappings go for good. Its records stay, and the next channel finds them "
    "by existing item. Delete it?"
)
def delete(name: str, supplier: str, heir: str | None) -> None:
    """Delete a channel. Its records and its provisions stay."""
    from datapool.accounts.actors import COMMAND_LINE
    from datapool.channels.lifecycle import delete_channel

    pool = the_pool()
    delete_channel(pool, COMMAND_LINE, supplier, name, heir)
    _catch_up(pool, supplier)
    click.echo(f"Deleted channel {name}.")


def _catch_up(pool: Pool, supplier: str) -> None:
    """A change may have sent a provision back to be staged, and there may be no worker to do it."""
    from datapool.accounts.actors import COMMAND_LINE
    from datapool.provisions.queries import list_provisions
    from datapool.service.follow import catch_up

    for provision in list_provisions(pool, COMMAND_LINE, supplier=supplier, limit=1):
        catch_up(pool, COMMAND_LINE, provision.id)


COMMANDS = [channel]
