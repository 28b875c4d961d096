"""A provision's audit lines in the reader's language. The log itself is kept in English."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from datapool.accounts.models import AuditEvent
from datapool.phrases import mark
from datapool.provisions.models import Provision, State
from datapool.reports.reviews import Review
from datapool.translations import tell, translated

_TICKS = (mark("ticked"), mark("unticked"))
_CHOICES = (mark("answered"), mark("remembered"))
_NOT_PEOPLE = (mark("the pool"), mark("command line"))
_CHOICE = re.compile(r"(\S+): (\w+)(?:, except (\d+))?")
_LINK = re.compile(r"the link in e-mail (\d+)")


class Line(NamedTuple):
    at: datetime
    action: str
    detail: str
    actor: str


def lines(provision: Provision, events: Sequence[AuditEvent], failures: list[Review]) -> list[Line]:
    return [
        Line(one.at, translated(one.action), _detail(provision, one, failures), _actor(one.actor))
        for one in events
    ]


def _detail(provision: Provision, event: AuditEvent, failures: list[Review]) -> str:
    action, detail = event.action, event.detail
    if action in _TICKS or (action == State.rejected and provision.dropped):
        return translated(detail)
    if action in _CHOICES and (made := _CHOICE.fullmatch(detail)):
        choice = f"{made[1]}: {translated(made[2])}"
        return tell("{choice}, except {count}", choice=choice, count=made[3]) if made[3] else choice
    if action == State.approved and detail.startswith("for "):
        return tell("for {moment}", moment=detail.removeprefix("for "))
    if action == State.approved and provision.automatic:
        return tell("automatically")
    if action == State.queued and not provision.file_key:
        return translated(provision.name)
    if action == State.failed and failures and failures[0].findings:
        return translated(failures[0].findings[0].message)
    return detail


def _actor(name: str) -> str:
    if link := _LINK.fullmatch(name):
        return tell("the link in e-mail {id}", id=link[1])
    return translated(name) if name in _NOT_PEOPLE else name
