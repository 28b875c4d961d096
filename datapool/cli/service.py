import click

from datapool.cli.common import the_pool
from datapool.settings import load_settings


@click.command()
def serve() -> None:
    """Run the web pages, the API, the drop, the workers and the scheduler."""
    from datapool.accounts.first_operator import set_up_url
    from datapool.service.serve import serve

    pool = the_pool(log_to_terminal=True)
    if url := set_up_url(pool):
        click.echo(f"This pool has no operator yet. Create the first within 24 hours at {url}", err=True)
    drop = f"FTP on port {pool.settings.ftp_address[1]} and SFTP on port {pool.settings.sftp_address[1]}"
    serve(
        pool, lambda: click.echo(f"datapool is serving at {pool.settings.url}, with {drop}. Ctrl-C stops it.")
    )


@click.command()
def demo() -> None:
    """Serve a pool with sample suppliers, and print its address and logins."""
    from datapool.service.demo import demo_settings, prepare_demo
    from datapool.service.serve import serve

    pool = the_pool(demo_settings(load_settings()), log_to_terminal=True)
    click.echo("Preparing the demo...", err=True)
    welcome = prepare_demo(pool)
    serve(pool, lambda: click.echo(welcome))


COMMANDS = [demo, serve]
