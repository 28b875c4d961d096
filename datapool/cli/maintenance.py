import click

from datapool.cli.common import the_pool


@click.command()
def prune() -> None:
    """Delete now what is older than the DATAPOOL_KEEP_* settings keep. `serve` does so daily."""
    from datapool.retention import pruning

    counts, finished = pruning.prune(the_pool())
    click.echo(f"Pruned {pruning.described(counts)}.")
    if not finished:
        raise click.ClickException(
            "A backup or a provision is using the files, so some stay. Try again later."
        )


COMMANDS = [prune]
