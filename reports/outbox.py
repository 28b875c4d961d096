"""Sending recorded e-mails. Without an SMTP server they stay in the operator's mailbox."""

import logging
import smtplib
from collections.abc import Sequence
from datetime import timedelta
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from sqlalchemy import ColumnElement, exists, select
from sqlalchemy.orm import Session

from datapool.accounts import password_links
from datapool.accounts.actors import Actor
from datapool.database import MAX_ID, now
from datapool.errors import NotFound
from datapool.logs import about
from datapool.outages import is_outage
from datapool.outbound.calls import tls_context
from datapool.pool import Pool
from datapool.provisions.models import Mail, Provision, State
from datapool.provisions.notices import NOTICE
from datapool.reports import emails
from datapool.settings import Settings

log = logging.getLogger(__name__)

# The wait doubles from a minute, so the last attempt comes after nearly three days.
MAX_ATTEMPTS = 13
SMTP_TIMEOUT_SECONDS = 20
_PORTS = {"smtp": 25, "smtp+starttls": 587, "smtps": 465}


class Body(NamedTuple):
    text: str
    html: str
    # An invitation's or a reset's, while it works and has not been sent.
    password_link: str | None = None


def _due() -> ColumnElement[bool]:
    """While an answer has a provision staged again, there is no report to write a mail from."""
    processing = exists().where(Provision.id == Mail.provision_id, Provision.state == State.processing)
    return (Mail.due_at <= now()) & (Mail.subject.is_not(None) | ~processing)


def is_due(pool: Pool) -> bool:
    with pool.transaction() as session:
        return bool(session.scalar(select(exists().where(_due()))))


def send_due(pool: Pool) -> None:
    """A mail is marked after it is sent, so a crash in between sends it twice and never loses it."""
    while True:
        with pool.transaction() as session:
            due = select(Mail).where(_due()).order_by(Mail.id).limit(1)
            mail = session.scalar(due.with_for_update(skip_locked=True))
            if not mail:
                return
            provision = session.get(Provision, mail.provision_id) if mail.provision_id else None
            with about(mail=mail.id, **(provision.in_log if provision else {})):
                _attempt(pool, session, mail, provision)


def _attempt(pool: Pool, session: Session, mail: Mail, provision: Provision | None) -> None:
    mail.attempts += 1
    try:
        if provision and not mail.subject:
            emails.write(pool, mail, provision)
        mail.error = _send(pool.settings, mail, _body(pool.settings, session, mail))
        mail.due_at = None
    except Exception as error:  # Whatever is wrong with one mail, the others must go.
        if is_outage(error):
            raise  # That rolls this attempt back, and the sweeper tries again.
        log.warning("Could not send mail %s: %s", mail.id, error, exc_info=not isinstance(error, OSError))
        mail.error = str(error) or type(error).__name__
        wait = timedelta(minutes=2 ** (mail.attempts - 1))
        mail.due_at = now() + wait if mail.attempts < MAX_ATTEMPTS else None


def _body(settings: Settings, session: Session, mail: Mail) -> Body:
    text, html = mail.text or "", mail.html or ""
    if mail.provision_id or mail.sent_at:
        return Body(text, html)
    link = password_links.url_of(settings, session, mail.password_link_id)
    text, html = (one.replace(emails.LINK_NOT_KEPT, link) if link else one for one in (text, html))
    return Body(text, html, link)


def _send(settings: Settings, mail: Mail, body: Body) -> str | None:
    """Returns what went wrong that trying again would not mend."""
    if not settings.smtp_url or not mail.recipients:
        return None
    if not (mail.provision_id or body.password_link or mail.event == NOTICE):
        return "Its link had been used or had ended before it could be sent."
    message = EmailMessage()
    message["Subject"], message["From"], message["To"] = mail.subject, settings.mail_from, mail.recipients
    message["Date"], message["Auto-Submitted"] = format_datetime(mail.created_at), "auto-generated"
    message["Message-ID"] = make_msgid(domain=urlsplit(settings.url).hostname)
    message.set_content(body.text, cte="quoted-printable")
    message.add_alternative(body.html, subtype="html", cte="quoted-printable")

    url = urlsplit(settings.smtp_url)
    address, tls = (url.hostname or "", url.port or _PORTS[url.scheme]), tls_context()
    with (
        smtplib.SMTP_SSL(*address, timeout=SMTP_TIMEOUT_SECONDS, context=tls)
        if url.scheme == "smtps"
        else smtplib.SMTP(*address, timeout=SMTP_TIMEOUT_SECONDS)
    ) as server:
        # A password never travels in the clear.
        if url.scheme == "smtp+starttls" or (url.scheme == "smtp" and url.username):
            server.starttls(context=tls)
        if url.username:
            server.login(unquote(url.username), unquote(url.password or ""))
        refused = server.send_message(message)
    mail.sent_at = now()
    return f"Refused: {', '.join(refused)}" if refused else None


def mailbox(pool: Pool, actor: Actor, before: int | None = None, limit: int = 50) -> Sequence[Mail]:
    """The newest first."""
    actor.require_operator()
    query = select(Mail).where(Mail.subject.is_not(None), Mail.id < max(0, min(before or MAX_ID, MAX_ID)))
    with pool.transaction() as session:
        return session.scalars(query.order_by(Mail.id.desc()).limit(limit)).all()


def get_mail(pool: Pool, actor: Actor, mail_id: int) -> Mail:
    found = mailbox(pool, actor, mail_id + 1, 1)
    if not found or found[0].id != mail_id:
        raise NotFound(f"There is no mail {mail_id}.")
    return found[0]


def read_mail(pool: Pool, actor: Actor, mail_id: int) -> Body:
    mail = get_mail(pool, actor, mail_id)
    with pool.transaction() as session:
        return _body(pool.settings, session, mail)
