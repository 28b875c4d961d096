"""What all of a provision's tabs share."""

from typing import Any

from flask import render_template

from datapool.database import now
from datapool.provisions import queries
from datapool.provisions.lane import LAPSE_AFTER
from datapool.provisions.models import UNDECIDED, Provision, State
from datapool.provisions.review import LATEST_PUBLICATION, MAX_REASON_LENGTH
from datapool.reports.questions import questions
from datapool.reports.reviews import reviews
from datapool.reports.verdict import verdict
from datapool.web import history
from datapool.web.context import the_actor, the_pool
from datapool.web.language import speak_about
from datapool.web.stages import activity, has_report, steps

SHOWN_EXAMPLES = 8


def the_provision(provision_id: int) -> Provision:
    """From here on, the request is answered in its report's language."""
    provision = queries.get_provision(the_pool(), the_actor(), provision_id)
    speak_about(provision)
    return provision


def render_tab(name: str, provision: Provision, **content: Any) -> str:
    events = queries.history(the_pool(), provision)
    failures = reviews(the_pool(), provision) if provision.state == State.failed else []
    return render_template(
        f"provisions/{name}.html",
        tab=name,
        provision=provision,
        events=history.lines(provision, events, failures),
        steps=steps(provision, events),
        has_report=has_report(provision),
        activity=activity(the_pool(), provision),
        verdict=verdict(provision) if provision.state in UNDECIDED else None,
        questions=questions(the_pool(), provision, SHOWN_EXAMPLES),
        failures=failures,
        lapses_at=provision.state_since + LAPSE_AFTER,
        publishable=(now(), now() + LATEST_PUBLICATION),
        longest_reason=MAX_REASON_LENGTH,
        **content,
    )
