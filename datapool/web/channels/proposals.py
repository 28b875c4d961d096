"""What the editor proposes from a file: suggested assignments, and changes to the layout."""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import get_args

from datapool.channels import samples, schema_review, suggesting
from datapool.channels.captions import Captions
from datapool.channels.schema_review import Decided, Decision, Reviewed
from datapool.channels.setups import Sample, delivered_file
from datapool.errors import Conflict, PoolError
from datapool.plans.model import TransferPlan
from datapool.plans.suggestions import Question, Suggested
from datapool.web.channels.edits import Form
from datapool.web.channels.view import View, Where
from datapool.web.context import the_actor, the_pool

_DECISIONS: dict[str | None, Decision] = {name: name for name in get_args(Decision)}


@dataclass
class AboutTheFile:
    name: str = ""
    # Why it cannot be read.
    trouble: str | None = None
    # By record set and column.
    values: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    changes: list[Reviewed] = field(default_factory=list)
    # The fields that each column is suggested for.
    suggested: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    unassigned: list[str] = field(default_factory=list)
    language: str = ""
    currency: str = ""

    def examples(self, record_set: str, column: str) -> list[str]:
        """A column of an outer record set is named like `product: id`."""
        outer, _, inner = column.partition(": ")
        return self.values.get(record_set, {}).get(column) or self.values.get(outer, {}).get(inner, [])


def about_the_file(view: View, form: Form) -> AboutTheFile:
    about, layout = AboutTheFile(), view.transfer_plan.layout
    if not layout:
        return about
    try:
        sample = _source(view)
        about.name = sample.name
        found, about.values = samples.glimpse(the_pool().settings, sample, layout)
        if view.where.tab in ("layout", "schema"):
            about.changes = schema_review.review(view.transfer_plan, found, view.setup.attributes)
        if view.where.tab == "suggestions":
            suggested = _suggested(view)
            proposed, about.questions = _answered(view, suggested, form), suggested.questions
            about.suggested = Captions(proposed, view.setup.attributes).by_column(assigned_only=True)
            unanswered = (one for at, one in enumerate(about.questions) if f"question{at}" not in form)
            asked = {one.column for question in unanswered for one in question.candidates}
            named = asked | {column for _, column in about.suggested}
            columns = (column.name for one in layout.record_sets for column in one.columns)
            about.unassigned = [name for name in columns if name not in named]
            about.language, about.currency = proposed.language, proposed.currency
    except PoolError as error:
        about.trouble = str(error)
    return about


def settle(view: View, form: Form) -> str:
    """Takes over what the tab proposed, if anything, and leaves it. Returns a note for the version."""
    if view.where.tab == "suggestions":
        accept(view, form)
        view.where = Where()
        return "Accepted the suggestions"
    if view.where.tab == "schema":
        note = _decide(view, form)
        view.where = Where("layout")
        return note
    return ""


def accept(view: View, form: Form) -> None:
    view.draft.transfer_plan = _answered(view, _suggested(view), form)


def _answered(view: View, suggested: Suggested, form: Form) -> TransferPlan:
    answers = [form.get(f"question{position}") for position in range(len(suggested.questions))]
    return suggesting.accepted(view.transfer_plan, suggested, answers)


def _suggested(view: View) -> Suggested:
    return suggesting.suggestions_for(
        the_pool().settings, _source(view), view.transfer_plan, view.setup.attributes
    )


def _decide(view: View, form: Form) -> str:
    pool, setup, sample, before = the_pool(), view.setup, _source(view), view.transfer_plan.layout
    assert before
    found = samples.glimpse(pool.settings, sample, before).found
    changes = [one.change for one in schema_review.review(view.transfer_plan, found, setup.attributes)]
    if any(form.get(one.id) not in _DECISIONS for one in changes):
        raise Conflict("The file or the layout has just changed. Look at the differences again.")
    decided = [Decided(one, _DECISIONS[form[one.id]], form.get(f"{one.id}/to", "")) for one in changes]
    draft = deepcopy(view.draft)
    schema_review.decide(draft, decided, setup.attributes)
    view.draft = draft
    # The former sample would no longer fit.
    if view.where.delivery and any(one.decision in ("apply", "rename") for one in decided):
        samples.replace_sample(pool, the_actor(), setup.supplier.code, setup.channel.name, sample)
    return f"Reviewed the schema of {sample.name}"


def _source(view: View) -> Sample:
    if view.where.tab == "schema" and view.where.delivery:
        return delivered_file(the_pool(), the_actor(), view.setup.supplier.code, view.where.delivery)
    return samples.sample_of(view.setup)
