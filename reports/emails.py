"""Writing a provision's e-mails, as text and as HTML."""

from functools import cache
from pathlib import Path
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
from datapool.reports.quality import quality
from datapool.reports.questions import questions
from datapool.reports.reviews import reviews
from datapool.reports.statistics import fill_rates
from datapool.reports.status import report_url
from datapool.reports.verdict import verdict
from datapool.validators.framework import CHECKS

MESSAGES_IN_MAIL = 5
FILL_RATES_IN_MAIL = 15


def write(pool: Pool, mail: Mail, provision: Provision) -> None:
    summary, ended_badly = provision.summary, mail.event in ("rejected", "failed")
    deciding = mail.event in ("waiting", "staged", "reminder")
    # Nobody has seen the report of what is published automatically.
    with_report = deciding or (mail.event == "published" and provision.automatic)
    asked = [] if ended_badly else questions(pool, provision, MESSAGES_IN_MAIL)
    unanswered = [one for one in asked if one.is_open and provision.state == State.waiting]
    signed = bool(unanswered) or not _all_have_accounts(pool, mail, provision)
    link = {"link": sign_link(pool.settings, provision.id, mail.id)} if signed else {}

    def url(page: str = "", **parameters: str) -> str:
        return f"{report_url(pool, provision)}{page}?{urlencode(parameters | link)}".rstrip("?")

    headline = _headline(mail.event, provision)
    context = {
        "headline": headline,
        "event": mail.event,
        "provision": provision,
        "url": url,
        "link_days": LINK_LIFETIME.days if signed else None,
        "lapses_on": (provision.state_since + LAPSE_AFTER).astimezone(pool.settings.time_zone).date(),
        "deciding": deciding and provision.state in UNDECIDED,
        "with_report": with_report,
        "verdict": verdict(provision) if deciding and provision.state in UNDECIDED else None,
        "unanswered": unanswered,
        "answered": [one for one in asked if one.answer and not one.is_open],
        "quality": None if ended_badly or provision.restores_id else quality(summary),
        "not_run": [CHECKS[code] for code in summary.not_run if with_report],
        "outcomes": {kind: summary.outcomes(kind) for kind in OUTCOMES if not ended_badly},
        "fill_rates": {
            kind: [
                rate
                for rate in fill_rates(summary, kind)
                if rate.now.total and rate.now.percent != rate.after.percent
            ][:FILL_RATES_IN_MAIL]
            for kind in OUTCOMES
            if with_report
        },
        "reviews": reviews(pool, provision, MESSAGES_IN_MAIL)
        if with_report or mail.event == "failed"
        else [],
    }
    mail.subject = f"[{provision.supplier.code}] {headline}: {provision.title}"
    mail.text = _templates().get_template("report.txt").render(context)
    mail.html = _templates().get_template("report.html").render(context)


def _headline(event: str, provision: Provision) -> Phrase:
    number = str(provision.id)
    if event == "published" and provision.automatic:
        return say("Provision {id} is published automatically", id=number)
    if event == "reminder" and provision.state == State.waiting:
        return say("Provision {id} still has questions for you", id=number)
    return {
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
    environment.filters["number"] = "{:,}".format
    return environment
