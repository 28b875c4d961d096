"""When unattended work fails: what is said, and who is told."""

import logging

from sqlalchemy import select
from sqlalchemy.orm import Session

from datapool.accounts.models import Supplier, User
from datapool.errors import PoolError
from datapool.outbound.models import Owned

log = logging.getLogger(__name__)


def explained(error: Exception) -> str:
    if isinstance(error, PoolError):
        return str(error)
    log.error("Unattended work broke off", exc_info=error)
    return "The pool made a mistake, which is in its log. Tell the pool's operator."


def recipients(session: Session, work: Owned) -> list[str]:
    """The operators, if nobody else can be told."""
    emails = select(User.email).order_by(User.email)
    found: list[str] = []
    if work.email:
        found = [work.email]
    elif work.supplier_id:
        administrators = session.scalars(emails.filter_by(supplier_id=work.supplier_id, role="administrator"))
        found = [*administrators, *session.get_one(Supplier, work.supplier_id).contacts]
    elif work.consumer_id:
        found = list(session.scalars(emails.filter_by(consumer_id=work.consumer_id)))
    return found or list(session.scalars(emails.filter_by(role="operator")))
