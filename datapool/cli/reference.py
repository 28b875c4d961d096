from pathlib import Path

import click

from datapool.errors import UnreadableFile
from datapool.settings import load_settings
from datapool.storage import store_of


@click.group()
def reference() -> None:
    """ETIM releases and official schemas, which the checks go by. Needs no database."""


@reference.command("add")
@click.argument(
    "files",
    metavar="FILE...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
)
@click.option("--release", help="The number of an ETIM release whose file name does not tell, such as 10.0.")
def add(files: tuple[Path, ...], release: str | None) -> None:
    """Add an ETIM release (the ZIP of CSV files), a BMEcat XSD or xChange's JSON Schema, or replace it."""
    from datapool.reference import adding

    store, refusals = store_of(load_settings()), []
    for path in files:
        try:
            with path.open("rb") as file:
                label = adding.add(store, file, path.name, release)
        except UnreadableFile as refusal:
            refusals.append(str(refusal))
        else:
            click.echo(f"Added {label.title}: {label.contents}.")
    if refusals:
        raise click.ClickException("\n".join(refusals))


@reference.command("list")
def show() -> None:
    """List what has been added."""
    from datapool.reference import Reference

    labels = Reference(store_of(load_settings())).labels
    for label in labels:
        click.echo(f"{label.name:27} {label.added_at:%Y-%m-%d}  {label.contents}")
    if not labels:
        click.echo("There is no reference data. Add some with: datapool reference add FILE...")


@reference.command("remove")
@click.argument("name")
def remove(name: str) -> None:
    """Remove one, by the name that the list shows."""
    from datapool.reference import adding

    click.echo(f"Removed {adding.remove(store_of(load_settings()), name).title}.")


COMMANDS = [reference]
