"""Writing e-mails, as text and as HTML."""

from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape
from sqlalchemy import select

import datapool
from datapool.accounts.models import User
from datapool.accounts.signing import LINK_LIFETIME, sign_link
from datapool.phrases import Phrase, say
from datapool.pool import Pool
from datapool.provisions.lane import LAPSE_AFTER
from datapool.provisions.models import UNDECIDED, Mail, Provision, State
from datapool.provisions.summary import OUTCOMES
from datapool.reports.audience import audience
from datapool.reports.quality import quality
from datapool.reports.questions import questions
from datapool.reports.reviews import reviews
from datapool.reports.statistics import fill_rates
from datapool.reports.status import report_url
from datapool.reports.verdict import verdict
from datapool.translations import jinja, speaking, translated
from datapool.validators.framework import CHECKS

MESSAGES_IN_MAIL = 5
FILL_RATES_IN_MAIL = 15
# Stands for a password link in the stored text.
LINK_NOT_KEPT = "#the-link-is-not-kept"


def write(pool: Pool, mail: Mail, provision: Provision) -> None:
    asks = mail.event not in ("rejected", "failed") and provision.state == State.waiting
    signed = asks or not _all_have_accounts(pool, mail, provision)
    link = {"link": sign_link(pool.settings, provision.id, mail.id)} if signed else {}
    # Nobody has seen the report of what is published automatically.
    with speaking(provision.language):
        context = _context(pool, provision, mail.event, link, in_full=provision.automatic)
        headline, name = translated(context["headline"]), translated(provision.name)
        mail.text = _templates().get_template("report.txt").render(context)
        mail.html = _templates().get_template("report.html").render(context)
        # This comes last: a mail that has a subject counts as written.
        mail.subject = f"[{provision.supplier.code}] {headline}: {name}"


def present_report(pool: Pool, provision: Provision) -> str:
    """The HTML of a mail about its present state, with links that need signing in."""
    with speaking(provision.language):
        context = _context(pool, provision, provision.state.value, {}, in_full=True)
        return _templates().get_template("report.html").render(context)


def _context(
    pool: Pool, provision: Provision, event: str, link: dict[str, str], in_full: bool
) -> dict[str, Any]:
    summary, no_result = provision.summary, event in ("rejected", "failed", "queued", "processing")
    deciding = event in ("waiting", "staged", "reminder")
    with_report = deciding or (event in ("approved", "published") and in_full)
    asked = [] if no_result else questions(pool, provision, MESSAGES_IN_MAIL)
    unanswered = [one for one in asked if one.is_open and provision.state == State.waiting]

    def url(page: str = "", **parameters: str) -> str:
        return f"{report_url(pool, provision)}{page}?{urlencode(parameters | link)}".rstrip("?")

    return {
        "headline": _headline(event, provision),
        "event": event,
        "provision": provision,
        "url": url,
        "link_days": LINK_LIFETIME.days if link else None,
        "lapses_on": (provision.state_since + LAPSE_AFTER).astimezone(pool.settings.time_zone).date(),
        "deciding": deciding and provision.state in UNDECIDED,
        "with_report": with_report,
        "verdict": verdict(provision) if deciding and provision.state in UNDECIDED else None,
        "unanswered": unanswered,
        "answered": [one for one in asked if one.answer and not one.is_open],
        "audience": audience(pool, provision) if with_report else [],
        "quality": None if no_result or not provision.file_key else quality(summary),
        "not_run": [CHECKS[code] for code in summary.not_run if with_report],
        "outcomes": {kind: summary.outcomes(kind) for kind in OUTCOMES if not no_result},
        "fill_rates": {
            kind: [
                rate
                for rate in fill_rates(summary, kind)
                if rate.now.total and rate.now.percent != rate.after.percent
            ][:FILL_RATES_IN_MAIL]
            for kind in OUTCOMES
            if with_report
        },
        "reviews": reviews(pool, provision, MESSAGES_IN_MAIL) if with_report or event == "failed" else [],
    }


def write_about_password(
    pool: Pool, mail: Mail, user: User, company: str | None, sender: str | None, until: datetime
) -> None:
    reason = _templates().get_template("password_reason.txt")
    headline = "Choose a new password" if mail.event == "reset" else "You are invited to the data pool"
    context = {
        "headline": headline,
        "reason": reason.render(user=user, company=company, sender=sender, pool_url=pool.settings.url),
        "link": LINK_NOT_KEPT,
        "until": f"{until.astimezone(pool.settings.time_zone):%-d %b %Y, %H:%M %Z}",
    }
    mail.subject = headline
    mail.text = _templates().get_template("password.txt").render(context)
    mail.html = _templates().get_template("password.html").render(context)


def _headline(event: str, provision: Provision) -> Phrase:
    number = str(provision.id)
    if event == "published" and provision.automatic:
        return say("Provision {id} is published automatically", id=number)
    if event == "reminder" and provision.state == State.waiting:
        return say("Provision {id} still has questions for you", id=number)
    return {
        "queued": say("Provision {id} is queued", id=number),
        "processing": say("Provision {id} is being processed", id=number),
        "approved": say("Provision {id} is approved", id=number),
        "waiting": say("Provision {id} has questions for you", id=number),
        "staged": say("Provision {id} is ready for review", id=number),
        "reminder": say("Provision {id} still awaits a decision", id=number),
        "published": say("Provision {id} is published", id=number),
        "rejected": say("Provision {id} was rejected", id=number),
        "failed": say("Provision {id} failed", id=number),
    }[event]


def _all_have_accounts(pool: Pool, mail: Mail, provision: Provision) -> bool:
    """Then the mail needs no link that opens the report for whoever it is forwarded to."""
    may_open = (User.supplier_id == provision.supplier_id) | (User.role == "operator")
    with pool.transaction() as session:
        return set(mail.recipients) <= set(session.scalars(select(User.email).where(may_open)))


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(datapool.__file__).parent / "templates" / "mail"),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.install(environment)
    return environment
