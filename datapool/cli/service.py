import logging
from typing import TYPE_CHECKING

import click

from datapool.cli.common import the_pool
from datapool.service import health as reports
from datapool.service.stopping import until_stopped
from datapool.settings import load_settings

if TYPE_CHECKING:
    from datapool.pool import Pool

_SERVICES = {
    "web": "Run the web pages and the API.",
    "drop": "Run the FTP and SFTP servers.",
    "worker": "Run provisions, mail, webhooks and schedules.",
    "scheduler": "Wake workers for what falls due or was dropped.",
}


@click.command()
def serve() -> None:
    """Run the whole pool: web, drop, worker and scheduler."""
    _run(*_SERVICES)


@click.command()
def demo() -> None:
    """Serve a pool with sample suppliers, and print its address and logins."""
    from datapool.service.demo import demo_settings, prepare_demo
    from datapool.service.serve import serve

    with until_stopped():
        pool = the_pool(demo_settings(load_settings()), log_to_terminal=True)
        click.echo("Preparing the demo...", err=True)
        # Each step of the samples' provisions would bury the logins.
        logging.disable(logging.INFO)
        welcome = prepare_demo(pool)
        logging.disable(logging.NOTSET)
        serve(pool, lambda: click.echo(welcome))


@click.command()
@click.argument("services", nargs=-1, type=click.Choice(list(_SERVICES)))
def health(services: tuple[str, ...]) -> None:
    """Exit with 0 if these services, or else all four, run in this home and reach their servers."""
    settings = load_settings()
    problems = {name: reports.problem(settings, name) for name in services or _SERVICES}
    for name, problem in problems.items():
        click.echo(f"{name}: {problem or 'healthy'}")
    click.get_current_context().exit(1 if any(problems.values()) else 0)


def _alone(name: str) -> click.Command:
    return click.Command(name, callback=lambda: _run(name), help=f"{_SERVICES[name]} A part of serve.")


def _run(*names: str) -> None:
    with until_stopped():
        from datapool.service.serve import serve

        pool = the_pool(log_to_terminal=True)
        serve(pool, lambda: _announce(pool, names), names)


def _announce(pool: Pool, names: tuple[str, ...]) -> None:
    from datapool.accounts.first_operator import set_up_url

    settings = pool.settings
    if "web" in names and (url := set_up_url(pool)):
        click.echo(f"This pool has no operator yet. Create the first within 24 hours at {url}", err=True)
    ways_in = {
        "web": f"at {settings.url}",
        "drop": f"with FTP on port {settings.ftp_address[1]} and SFTP on port {settings.sftp_address[1]}",
    }
    how = ", ".join(ways_in[name] for name in names if name in ways_in) or f"as a {names[0]}"
    click.echo(f"datapool is serving {how}. Ctrl-C stops it.")


COMMANDS = [demo, serve, *map(_alone, _SERVICES), health]
