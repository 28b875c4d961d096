"""Provisions in the terminal."""

import click
import msgspec
from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
from rich.table import Table

from datapool.accounts.actors import COMMAND_LINE
from datapool.pool import Pool
from datapool.provisions.models import Provision, State
from datapool.provisions.queries import waits_for
from datapool.provisions.summary import OUTCOMES
from datapool.reports.reviews import Review, reviews
from datapool.reports.status import provision_status, report_url
from datapool.service.follow import follow

SHOWN_MESSAGES = 5
_COLOURS = {"fatal": "red", "error": "red", "warning": "yellow", "action": "blue"}


def follow_and_show(pool: Pool, provision_id: int, as_json: bool) -> None:
    console = Console(stderr=True)
    # No refresh thread: the work may be done here, and it forks.
    columns = (TextColumn("{task.description}"), BarColumn(), TaskProgressColumn())
    with Progress(
        *columns, console=console, auto_refresh=False, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=None)

        def watch(provision: Provision) -> None:
            progress = provision.progress or {}
            step = progress.get("step") or ("Publishing" if provision.state == State.approved else "Waiting")
            description = f"Provision {provision.id}: {step}"
            if bar.disable and description != bar.tasks[0].description:
                click.echo(description, err=True)
            bar.update(
                task,
                description=description,
                completed=progress.get("done"),
                total=progress.get("total") or None,
                refresh=True,
            )

        provision = follow(pool, COMMAND_LINE, provision_id, watch)
    show_provision(pool, provision, as_json)
    if provision.state == State.failed:
        raise click.ClickException(f"Provision {provision.id} failed. {provision.reason}")


def show_provision(pool: Pool, provision: Provision, as_json: bool) -> None:
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(provision_status(pool, provision))))
        return
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    console.print(f"Provision {provision.id} is {provision.state}", style="bold")
    facts = [provision.supplier.code, provision.title, provision.format, provision.type]
    console.print(_printable(", ".join(filter(None, facts))))
    if provision.run and provision.run.finished_at and provision.state != State.failed:
        console.print(_counts(provision))
    for review in reviews(pool, provision, SHOWN_MESSAGES):
        show_review(console, review)
    if next_step := _next_step(pool, provision):
        console.print(_printable(next_step))
    console.print(f"Report: {report_url(pool, provision)}")


def show_review(console: Console, review: Review) -> None:
    check = review.check
    console.print(
        f"{check.severity}: {check.title} ({check.code}, {review.total:,})", style=_COLOURS[check.severity]
    )
    for finding in review.findings:
        place = ", ".join(filter(None, [finding.key, f"line {finding.line}" if finding.line else None]))
        value = f" Value: {finding.value}" if finding.value not in (None, finding.key) else ""
        console.print(_printable(f"  {place}{': ' if place else ''}{finding.message}{value}"))
    if review.total > len(review.findings):
        console.print(f"  and {review.total - len(review.findings):,} more")
    console.print(f"  What to do: {check.remedy}\n", style="dim")


def _counts(provision: Provision) -> Table:
    table = Table("", box=box.SIMPLE_HEAD)
    for heading in ("new", "changed", "unchanged", "expired/removed", "refused"):
        table.add_column(heading, justify="right")
    for kind in OUTCOMES:
        table.add_row(f"{kind}s", *(f"{count:,}" for count in provision.summary.outcomes(kind).values()))
    return table


def _next_step(pool: Pool, provision: Provision) -> str | None:
    if ahead := waits_for(pool, provision):
        return f"It waits for provision {ahead[0].id}, which is {ahead[0].state}."
    if provision.state == State.staged:
        return f"To publish it: datapool approve {provision.id} --statistics --reviews"
    if provision.state == State.approved and provision.publish_at:
        moment = provision.publish_at.astimezone(pool.settings.time_zone)
        return f"`datapool serve` publishes it on {moment:%Y-%m-%d at %H:%M %Z}."
    return f"Reason: {provision.reason}" if provision.state == State.rejected else None


def _printable(text: str) -> str:
    """A supplier's text must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
