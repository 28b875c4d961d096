"""Who is told when unattended work keeps failing."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from datapool.accounts.models import Supplier, User
from datapool.outbound.models import Owned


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
