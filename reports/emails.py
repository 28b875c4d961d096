"""Writing a provision's e-mails, as text and as HTML."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

import datapool
from datapool.pool import Pool
from datapool.provisions.lane import LAPSE_AFTER
from datapool.provisions.models import Mail, Provision
from datapool.provisions.summary import OUTCOMES
from datapool.reports.reviews import reviews
from datapool.reports.statistics import fill_rates
from datapool.reports.status import report_url

MESSAGES_IN_MAIL = 5

_HEADLINES = {
    "waiting": "has questions for you",
    "staged": "is ready for review",
    "reminder": "still awaits a decision",
    "published": "is published",
    "rejected": "was rejected",
    "failed": "failed",
}


def write(pool: Pool, mail: Mail, provision: Provision) -> None:
    with_report = mail.event in ("staged", "reminder")
    headline = f"Provision {provision.id} {_HEADLINES[mail.event]}"
    context = {
        "headline": headline,
        "event": mail.event,
        "provision": provision,
        "url": report_url(pool, provision),
        "lapses_on": (provision.state_since + LAPSE_AFTER).astimezone(pool.settings.time_zone).date(),
        "outcomes": {kind: provision.summary.outcomes(kind) for kind in OUTCOMES}
        if mail.event not in ("rejected", "failed")
        else {},
        "fill_rates": {
            kind: [
                rate
                for rate in fill_rates(provision.summary, kind)
                if rate.now.total and rate.now.percent != rate.after.percent
            ]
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


@cache
def _templates() -> Environment:
    return Environment(
        loader=FileSystemLoader(Path(datapool.__file__).parent / "templates" / "mail"),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
