"""Provisions in the terminal."""

import click
import msgspec
from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
from rich.table import Table

from datapool.accounts.actors import COMMAND_LINE
from datapool.cli.common import printable
from datapool.pool import Pool
from datapool.provisions.dry_run import DryRun
from datapool.provisions.models import Provision, State
from datapool.provisions.queries import waits_for
from datapool.provisions.review import note_shown
from datapool.provisions.summary import OUTCOMES
from datapool.reports.questions import Asked, questions
from datapool.reports.reviews import Review, dry_run_reviews, reviews
from datapool.reports.status import dry_run_status, provision_status, report_url
from datapool.service.follow import follow

SHOWN_MESSAGES = 5
_COLOURS = {"fatal": "red", "question": "magenta", "error": "red", "warning": "yellow", "action": "blue"}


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
        raise click.ClickException(printable(f"Provision {provision.id} failed. {provision.reason}"))


def show_provision(pool: Pool, provision: Provision, as_json: bool) -> None:
    note_shown(pool, provision)
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(provision_status(pool, provision))))
        return
    console = _console()
    console.print(f"Provision {provision.id} is {provision.state}", style="bold")
    facts = [provision.supplier.code, provision.title, provision.format, provision.type]
    console.print(printable(", ".join(filter(None, facts))))
    if provision.run and provision.run.finished_at and provision.state != State.failed:
        console.print(_counts(provision))
    for asked in questions(pool, provision, SHOWN_MESSAGES):
        _show_question(console, provision, asked)
    for review in reviews(pool, provision, SHOWN_MESSAGES):
        _show_review(console, review)
    if provision.what_is_pruned:
        console.print(str(provision.what_is_pruned))
    _show_not_run(console, provision.summary.not_run)
    if provision.summary.held_because:
        console.print(f"It is not published automatically. {provision.summary.held_because}")
    if next_step := _next_step(pool, provision):
        console.print(printable(next_step))
    console.print(f"Report: {report_url(pool, provision)}")


def show_dry_run(result: DryRun, as_json: bool) -> None:
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(dry_run_status(result))))
        return
    console = _console()
    for review in dry_run_reviews(result):
        _show_review(console, review)
    _show_not_run(console, result.not_run)
    if result.format:
        verdict = (
            f"{result.records:,} records, {result.refused:,} refused, {result.counts.total():,} findings"
        )
        console.print(printable(f"{result.format}, {result.type}: {verdict}"), style="bold")


def _console() -> Console:
    return Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def _show_question(console: Console, provision: Provision, asked: Asked) -> None:
    check = asked.check
    _show_findings(console, Review(check, "question", asked.total, 0, asked.examples))
    if asked.answer and not asked.is_open:
        console.print(
            f"  {asked.answer.source.capitalize()}: {asked.choice}. {check.choices[asked.choice]}\n"
        )
        return
    for choice, effect in check.choices.items():
        console.print(f"  datapool answer {provision.id} {check.code} {choice}\n      {effect}")
    console.print()


def _show_review(console: Console, review: Review) -> None:
    _show_findings(console, review)
    console.print(f"  What to do: {review.check.remedy}\n", style="dim")


def _show_findings(console: Console, review: Review) -> None:
    check = review.check
    heading = f"{review.severity}: {check.title} ({check.code}, {review.total:,})"
    console.print(heading, style=_COLOURS[review.severity])
    for finding in review.findings:
        parts = [finding.key, finding.place, finding.field]
        place = ", ".join(filter(None, parts))
        value = f" Value: {finding.value}" if finding.value not in (None, finding.key) else ""
        console.print(printable(f"  {place}{': ' if place else ''}{finding.message}{value}"))
    if review.total > len(review.findings):
        console.print(f"  and {review.total - len(review.findings):,} more")


def _show_not_run(console: Console, codes: list[str]) -> None:
    if codes:
        console.print(f"Not run, for lack of reference data: {', '.join(codes)}", style="dim")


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
