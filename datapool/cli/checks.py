import io
import sys
from pathlib import Path
from typing import Any

import click

from datapool.cli.common import the_pool
from datapool.settings import load_settings

# Click takes 2 for a mistake in the command.
EXIT_CODES = {"fatal": 1, "error": 3, "question": 4, "warning": 5}


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--type", "overruled", type=click.Choice(["complete", "mutation"]), help="Overrules the file's own type."
)
@click.option("--strict", is_flag=True, help="Also fail on warnings.")
@click.option("--all", "show_all", is_flag=True, help="Show every message.")
@click.option("--json", "as_json", is_flag=True)
def check(file: Path, overruled: Any, strict: bool, show_all: bool, as_json: bool) -> None:
    """Check a catalogue without uploading it. Needs no database.

    Exits with 1 if the provision would fail, 3 if records would be refused, 4 if it would ask a question,
    5 for warnings under --strict, and otherwise 0.
    """
    from datapool.cli.display import SHOWN_MESSAGES, show_dry_run
    from datapool.provisions.dry_run import check_file
    from datapool.reference import Reference
    from datapool.reports import reviews
    from datapool.storage import store_of
    from datapool.validators.framework import Rules

    if not file.is_file():
        raise click.BadParameter("It is read more than once, so it must be a file and not a pipe.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A build log's encoding may lack a supplier's characters, and that must not change the exit code.
        sys.stdout.reconfigure(errors="backslashreplace")
    settings = load_settings()
    shown = None if show_all else reviews.SHOWN_MESSAGES if as_json else SHOWN_MESSAGES
    result = check_file(file, settings, Rules(Reference(store_of(settings))), shown, overruled)
    show_dry_run(result, as_json)
    counted = result.severities - (set() if strict else {"warning"})
    click.get_current_context().exit(next((code for name, code in EXIT_CODES.items() if name in counted), 0))


@click.command()
@click.argument("code", metavar="CHECK")
@click.argument("severity", type=click.Choice(["error", "warning", "action"]))
def severity(code: str, severity: str) -> None:
    """Raise or lower a check's severity, for every supplier."""
    from datapool.accounts.actors import COMMAND_LINE
    from datapool.provisions.preferences import set_severity

    set_severity(the_pool(), COMMAND_LINE, code, severity)
    click.echo(f"The severity of {code} is now {severity}.")


COMMANDS = [check, severity]
