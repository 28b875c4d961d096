"""When a provision that asks for it may be published without a person's approval."""

from datapool.phrases import Phrase, say
from datapool.provisions.models import Provision
from datapool.provisions.preferences import thresholds_of
from datapool.provisions.summary import ALWAYS_FILLED, Summary
from datapool.validators.package import DROPPED_MUTATION, UNKNOWN_PARAMETER
from datapool.validators.questions import DRASTIC_CHOICES, is_mass_removal


def why_not_automatically(provision: Provision, summary: Summary, has_open_questions: bool) -> Phrase | None:
    threshold = provision.parameters.error_threshold
    if not provision.supplier.automatic_publishing:
        return say("No reviewer of this supplier has switched automatic publishing on.")
    if provision.supplier.two_people:
        return say("This supplier requires that two people tick.")
    if threshold is None:
        return say("No error threshold is given.")
    # An answer can come through an e-mailed link, which must never be enough to publish.
    if has_open_questions or provision.answers:
        return say("It raised a question.")
    if any(answer.choice == DRASTIC_CHOICES.get(code) for code, answer in summary.answers.items()):
        return say("A choice made in advance removes many records or accepts a price jump.")
    # Products can also expire by their delivered status, which raises no question.
    expired, live = (
        summary.outcomes("product")["expired"],
        summary.products.filled.before.get(ALWAYS_FILLED, 0),
    )
    if is_mass_removal(expired, live, thresholds_of(provision.supplier)):
        return say("Many products would expire.")
    if DROPPED_MUTATION.code in summary.findings:
        return say("An earlier mutation was never published.")
    # A misspelt element may have been meant to keep a part of MASTER as it is.
    if UNKNOWN_PARAMETER.code in summary.findings:
        return say("parameters.xml holds something unknown.")
    if summary.refused * 100 > threshold * summary.delivered:
        return say(
            "{refused} of {delivered} records are refused, which is over the threshold of {threshold}%.",
            refused=summary.refused,
            delivered=summary.delivered,
            threshold=f"{threshold:g}",
        )
    return None
