from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from datapool.cli.common import pairs, the_pool

if TYPE_CHECKING:
    from datapool.pool import Pool

provision_id = click.argument("provision_id", metavar="ID", type=int)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the provision as the API does.")


def _caught_up(provision_id: int) -> Pool:
    from datapool.accounts.actors import COMMAND_LINE
    from datapool.service.follow import catch_up

    pool = the_pool()
    catch_up(pool, COMMAND_LINE, provision_id)
    return pool


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--supplier", required=True, metavar="CODE")
@click.option(
    "--type", "overruled", type=click.Choice(["complete", "mutation"]), help="Overrules the file's own type."
)
@click.option("--channel", default="default", metavar="NAME")
@as_json
def submit(file: Path, supplier: str, overruled: Any, channel: str, as_json: bool) -> None:
    """Upload a catalogue, and wait for its report."""
    from datapool.accounts.actors import COMMAND_LINE
    from datapool.cli.display import follow_and_show
    from datapool.provisions.intake import submit_file

    pool = the_pool()
    with file.open("rb") as content:
        provision = submit_file(pool, COMMAND_LINE, supplier, content, file.name, overruled, channel)
    follow_and_show(pool, provision.id, as_json)


@click.command()
@provision_id
@as_json
def show(provision_id: int, as_json: bool) -> None:
    """Show a provision's state and report."""
    from datapool.accounts.actors import COMMAND_LINE
    from datapool.cli.display import show_provision
    from datapool.provisions.queries import get_provision

    pool = _caught_up(provision_id)
    show_provision(pool, get_provision(pool, COMMAND_LINE, provision_id), as_json)


@click.command()
@provision_id
@click.argument("code", metavar="CHECK")
@click.argument("choice")
@click.option("--map", "mapping", multiple=True, callback=pairs, metavar="FROM=TO", help="For unknown-value.")
@click.option(
    "--except",
    "exceptions",
    multiple=True,
    callback=pairs,
    metavar="NUMBER=CHOICE",
    help="Another choice for one record.",
)
@click.option("--remember", is_flag=True, help="Do this for later provisions too.")
@as_json
def answer(provision_id: int, code: str, remember: bool, as_json: bool, **given: Any) -> None:
    """Answer one of a provision's questions."""
    from datapool.accounts.actors import COMMAND_LINE
    from datapool.cli.display import follow_and_show
    from datapool.provisions import answers
    from datapool.validators.framework import Answer

    pool = _caught_up(provision_id)
    answers.answer(pool, COMMAND_LINE, provision_id, None, code, Answer(**given), remember)
    follow_and_show(pool, provision_id, as_json)


def _when(_: click.Context, __: click.Parameter, text: str) -> str | datetime:
    try:
        return text if text in ("now", "tomorrow") else datetime.fromisoformat(text)
    except ValueError:
        raise click.BadParameter("Give now, tomorrow, or a moment such as 2027-03-01T06:00.") from None


@click.command()
@provision_id
@click.option("--statistics", is_flag=True, help="Tick: I agree with the statistics.")
@click.option("--reviews", is_flag=True, help="Tick: I have read the reviews.")
@click.option(
    "--at",
    "when",
    default="now",
    callback=_when,
    metavar="WHEN",
    help="now (default), tomorrow, or 2027-03-01T06:00.",
)
@click.option(
    "--run", type=int, help="The run that you reviewed. By default, the last that a command showed."
)
@as_json
def approve(provision_id: int, run: int | None, when: Any, as_json: bool, **ticks: bool) -> None:
    """Tick, approve and publish a staged provision."""
    from datapool.accounts.actors import COMMAND_LINE
    from datapool.cli.display import follow_and_show
    from datapool.provisions import review
    from datapool.provisions.queries import get_provision

    pool = _caught_up(provision_id)
    run = run or get_provision(pool, COMMAND_LINE, provision_id).run_shown
    review.approve(pool, COMMAND_LINE, provision_id, run, when, [name for name, on in ticks.items() if on])
    follow_and_show(pool, provision_id, as_json)


@click.command()
@provision_id
@click.option("--reason", default="Rejected by the operator.")
@as_json
def reject(provision_id: int, reason: str, as_json: bool) -> None:
    """Reject a provision that is not published."""
    from datapool.accounts.actors import COMMAND_LINE
    from datapool.cli.display import follow_and_show
    from datapool.provisions import review

    pool = _caught_up(provision_id)
    review.reject(pool, COMMAND_LINE, provision_id, reason)
    follow_and_show(pool, provision_id, as_json)


@click.command()
@provision_id
@as_json
def revert(provision_id: int, as_json: bool) -> None:
    """Restore: stage the reverse of a published provision."""
    from datapool.accounts.actors import COMMAND_LINE
    from datapool.cli.display import follow_and_show
    from datapool.provisions.intake import restore

    pool = the_pool()
    follow_and_show(pool, restore(pool, COMMAND_LINE, provision_id).id, as_json)


COMMANDS = [submit, show, answer, approve, reject, revert]
