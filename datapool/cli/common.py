"""What all commands share: the open pool, the log, and errors without stack traces."""

import logging
from typing import TYPE_CHECKING, Any

import click

from datapool.errors import PoolError
from datapool.logs import log_to
from datapool.settings import Settings, load_settings

if TYPE_CHECKING:
    from datapool.pool import Pool

log = logging.getLogger(__name__)


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError:
            raise
        except (PoolError, OSError) as error:
            raise click.ClickException("\n".join(map(printable, str(error).splitlines()))) from None
        except Exception as error:
            log.exception("A command broke off")
            cause = printable(str(error).partition("\n")[0])
            raise click.ClickException(
                f"The command broke off: {cause}. The details are in the log."
            ) from None


def the_pool(settings: Settings | None = None, log_to_terminal: bool = False) -> Pool:
    """Stays open until the command ends."""
    from datapool.pool import open_pool

    settings = settings or load_settings()
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    handler = (
        logging.StreamHandler()
        if log_to_terminal
        else logging.FileHandler(settings.home / "datapool.log", delay=True)
    )
    log_to(handler, settings)
    return click.get_current_context().with_resource(open_pool(settings))


def pairs(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair for pair in given):
        raise click.BadParameter("Give two values with = between them.")
    return {left: right for left, _, right in (pair.rpartition("=") for pair in given)}


def printable(text: str) -> str:
    """A supplier's text must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
