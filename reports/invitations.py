"""The e-mails that let a person choose a password: invitations and resets."""

from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from datapool.accounts import attempts, password_links
from datapool.accounts.actors import THE_POOL, Actor, Role
from datapool.accounts.companies import email_address, is_suspended
from datapool.accounts.models import Consumer, Supplier, User
from datapool.accounts.people import managed_user
from datapool.accounts.users import new_user
from datapool.errors import PoolError
from datapool.pool import Pool
from datapool.provisions.models import Mail
from datapool.reports import emails

INVITATION_LIFETIME = timedelta(days=7)
RESET_LIFETIME = timedelta(hours=1)


def invite(
    pool: Pool, actor: Actor, email: str, role: Role, supplier: str | None = None, consumer: str | None = None
) -> str:
    """Returns what to tell the inviter."""
    _count_invitation(pool, actor)
    with pool.transaction() as session:
        mail = _record(pool, session, actor, new_user(session, actor, email, role, supplier, consumer))
    return _dispatch(pool, mail)


def send_link(pool: Pool, actor: Actor, email: str) -> str:
    """Another invitation, or a reset for one who has a password. Returns what to tell the sender."""
    _count_invitation(pool, actor)
    with pool.transaction() as session:
        mail = _record(pool, session, actor, managed_user(session, actor, email))
    return _dispatch(pool, mail)


def request_reset(pool: Pool, email: str) -> None:
    """Anyone may ask, and learns nothing of whether a mail was written."""
    email = email_address(email)
    if not attempts.resets_for(email).spend(pool):
        return
    with pool.transaction() as session:
        user = session.scalar(select(User).filter_by(email=email))
        if user and not is_suspended(session, user.supplier_id):
            _record(pool, session, THE_POOL, user)
    pool.wake("mail")


def _count_invitation(pool: Pool, actor: Actor) -> None:
    """So that an administrator cannot use the pool to flood other people's mailboxes."""
    actor.require_administrator()
    if not actor.is_operator and not attempts.invitations_for(actor.supplier_id).spend(pool):
        raise PoolError("Your company has sent many invitations today. Go on tomorrow, or ask the operator.")


def _record(pool: Pool, session: Session, actor: Actor, user: User) -> Mail:
    event, lifetime = ("reset", RESET_LIFETIME) if user.password_hash else ("invitation", INVITATION_LIFETIME)
    link = password_links.issue(session, user, lifetime)
    mail = Mail(event=event, recipients=[user.email], password_link_id=link.id)
    company = session.scalar(select(Supplier.name).filter_by(id=user.supplier_id)) or session.scalar(
        select(Consumer.name).filter_by(id=user.consumer_id)
    )
    emails.write_about_password(pool, mail, user, company, actor.email, link.expires_at)
    session.add(mail)
    actor.audit(session, f"sent {event} link", user.email, user.supplier_id)
    return mail


def _dispatch(pool: Pool, mail: Mail) -> str:
    pool.wake("mail")
    what = "The invitation" if mail.event == "invitation" else "The link for a new password"
    if pool.settings.smtp_url:
        return f"{what} is on its way to {mail.recipients[0]}."
    return (
        f"{what} for {mail.recipients[0]} was not sent, because this pool has no mail server. "
        "It is in the operator's mailbox, from where the operator can pass its link on."
    )
