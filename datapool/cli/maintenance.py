from pathlib import Path

import click

from datapool.cli.common import the_pool

SHOWN_MISSING = 5


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Write the whole pool to a new file, also while it runs. The file holds the pool's secrets."""
    from datapool.backups.making import back_up

    totals = back_up(the_pool(), file)
    click.echo(f"Wrote {totals.rows:,} rows and {totals.files:,} files to {file}.")
    if totals.missing:
        raise click.ClickException(
            f"The backup can be restored, but lacks {len(totals.missing):,} of the files that the database "
            f"names, since the store does not have them: {', '.join(totals.missing[:SHOWN_MISSING])}."
        )


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Fill an empty pool from a backup. To reverse one provision, use `revert`."""
    from datapool.backups.restoring import restore

    totals = restore(pool := the_pool(), file)
    moment = totals.made_at.astimezone(pool.settings.time_zone)
    click.echo(f"Restored {totals.rows:,} rows and {totals.files:,} files, as of {moment:%Y-%m-%d %H:%M %Z}.")


@click.command()
def prune() -> None:
    """Delete what is older than the DATAPOOL_KEEP_* settings. A running pool does so daily."""
    from datapool.retention import pruning

    counts, finished = pruning.prune(the_pool())
    click.echo(f"Pruned {pruning.described(counts)}.")
    if not finished:
        raise click.ClickException("A backup or a provision is using the files. Prune those later.")


COMMANDS = [backup, restore, prune]
