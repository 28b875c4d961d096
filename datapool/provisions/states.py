"""Every change of state goes through here, with its line in the audit log, in the log, and its e-mail."""

import logging
from typing import Any

from sqlalchemy import event, select, update
from sqlalchemy.orm import Session

from datapool.accounts.actors import REVIEWING_ROLES, Actor
from datapool.accounts.models import User
from datapool.database import now
from datapool.errors import Conflict
from datapool.logs import about
from datapool.phrases import say
from datapool.provisions.models import Mail, Provision, State

log = logging.getLogger(__name__)

_COMES_FROM = {
    # From itself, when a run takes over from one that died.
    State.processing: (State.queued, State.processing, State.waiting, State.staged),
    State.waiting: (State.processing,),
    State.staged: (State.processing, State.waiting),
    State.approved: (State.staged,),
    State.published: (State.approved,),
    State.rejected: (State.queued, State.waiting, State.staged, State.approved),
    State.failed: (State.queued, State.processing),
}
_MAILED = (State.waiting, State.staged, State.published, State.rejected, State.failed)


def move(
    session: Session,
    actor: Actor,
    provision: Provision,
    to: State,
    detail: str = "",
    mail: bool = True,
    **values: Any,
) -> None:
    """Succeeds only if nobody has changed the provision's state or run since it was loaded."""
    before = provision.state
    # A file that no disk has room for must not hold its lane for ever.
    if before not in _COMES_FROM[to] and not (provision.is_stalled and to == State.rejected):
        raise Conflict(
            say(
                "Provision {id} is {state}, so it cannot be {to}.",
                id=provision.id,
                state=say(before),
                to=say(to),
            )
        )
    moved = session.scalar(
        update(Provision)
        .filter_by(id=provision.id, state=before, run_id=provision.run_id)
        .values(state=to, state_since=now(), progress=None, **values)
        .returning(Provision.id)
    )
    if not moved:
        raise Conflict(say("Provision {id} has just changed. Look at it again.", id=provision.id))
    session.expire(provision, ["run"])
    note_state(session, actor, provision, to, detail)
    if mail and to in _MAILED:
        notify(session, provision, to)


def note_state(session: Session, actor: Actor, provision: Provision, state: State, detail: str) -> None:
    actor.audit(session, state, detail, provision.supplier_id, provision.id)
    session.info.setdefault("states", []).append({**provision.in_log, "state": state, "by": actor.name})


@event.listens_for(Session, "after_commit")
def _log_states(session: Session) -> None:
    for fields in session.info.pop("states", ()):
        with about(**fields):
            log.info("Provision %(provision)s is %(state)s", fields)


@event.listens_for(Session, "after_rollback")
def _forget_states(session: Session) -> None:
    session.info.pop("states", None)


def notify(session: Session, provision: Provision, event: str) -> None:
    """To the report addresses, else the uploader, else the contacts. Reviewers hear of what awaits them."""
    # Neither one who was removed nor one who has yet to accept an invitation.
    people = select(User.email).where(User.password_hash.is_not(None)).order_by(User.id)
    entitled = people.where((User.supplier_id == provision.supplier_id) | (User.role == "operator"))
    uploader = list(session.scalars(entitled.filter_by(email=provision.uploader_email)))
    recipients = provision.parameters.report_addresses or uploader or provision.supplier.contacts
    if event in (State.staged, "reminder") or not recipients:
        recipients = [*recipients, *session.scalars(entitled.where(User.role.in_(REVIEWING_ROLES)))]
    session.add(Mail(provision_id=provision.id, event=event, recipients=list(dict.fromkeys(recipients))))
