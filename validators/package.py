"""Level 1: the upload as a whole."""

from collections.abc import Iterable, Iterator, Mapping

from datapool.errors import UnreadableFile
from datapool.phrases import mark, phrase_of, say
from datapool.records.entry import Flaw
from datapool.validators.framework import CHECKS, Answer, Finding, declare
from datapool.validators.identifiers import GLN_CHECK_DIGIT, is_gln
from datapool.validators.plans import SCHEMA_CHANGED, UNUSED_COLUMNS
from datapool.validators.questions import MISSING_COLUMN

UNREADABLE_FILE = declare(
    "unreadable-file",
    1,
    "fatal",
    "The file cannot be read",
    "Mend what the message names, and upload the file again.",
)
WRONG_SUPPLIER = declare(
    "wrong-supplier",
    1,
    "fatal",
    "The file names another supplier",
    "Upload it for the right supplier, correct the header, or have the operator add that GLN.",
)
PROCESSING_FAILED = declare(
    "processing-failed",
    1,
    "fatal",
    "The pool could not process the file",
    "Ask the pool's operator to look at the log. Your file has been kept.",
)
DROPPED_MUTATION = declare(
    "dropped-mutation",
    1,
    "warning",
    "An earlier mutation was never published",
    "Make sure that this provision holds its changes, or upload that mutation again.",
    adjustable=False,
)
UNKNOWN_PARAMETER = declare(
    "unknown-parameter",
    1,
    "warning",
    "parameters.xml holds something that cannot be used",
    "Check its spelling. Until then it has no effect.",
    adjustable=False,
)
NOT_READ = declare(
    "not-read",
    1,
    "warning",
    "A part of the upload is not read",
    "Nothing, if buyers can do without it. Otherwise deliver it with its record, or in another format.",
    adjustable=False,
)
MIXED_MESSAGES = declare(
    "mixed-messages",
    1,
    "warning",
    "A complete message comes together with a mutation",
    "Send each in an upload of its own, so that what the complete one lacks leaves MASTER.",
    adjustable=False,
)

_FLAWS = {
    "parameter": UNKNOWN_PARAMETER,
    "unread": NOT_READ,
    "mixed": MIXED_MESSAGES,
    "column": MISSING_COLUMN,
    "unused": UNUSED_COLUMNS,
    "schema": SCHEMA_CHANGED,
}


def unreadable(error: UnreadableFile) -> Finding:
    return UNREADABLE_FILE.finding(phrase_of(error), line=error.line)


def check_sender(glns: Mapping[str, int], owners: Mapping[str, int], supplier_id: int) -> Finding | None:
    """`glns` are the file's, with their lines. `owners` has the supplier of each registered GLN."""
    own = {gln for gln, owner in owners.items() if owner == supplier_id}
    for gln, line in glns.items():
        if is_gln(gln) and (owners.get(gln, supplier_id) != supplier_id or (own and gln not in own)):
            template = mark(
                "On line {line} the file names the supplier with GLN {gln}, which is not this account's."
            )
            return WRONG_SUPPLIER.finding(say(template, line=line, gln=gln), None, "supplier", gln, line)
    return None


def check_package(
    glns: Mapping[str, int], flaws: Iterable[Flaw], choices: Mapping[str, str]
) -> Iterator[Finding]:
    """`flaws` are what the readers met outside the records, and `choices` those in parameters.xml."""
    for gln, line in glns.items():
        if not is_gln(gln):
            message = say("The header's supplier GLN is not a valid GLN, so it names nobody.")
            yield GLN_CHECK_DIGIT.finding(message, None, "supplier", gln, line)
    for flaw in flaws:
        yield _FLAWS[flaw.kind].finding(
            say("{problem}.", problem=flaw.problem), None, flaw.field, flaw.value, flaw.line
        )
    for code, choice in choices.items():
        if not is_choice(code, choice):
            yield UNKNOWN_PARAMETER.finding(say("There is no such question or choice."), None, code, choice)


def presets(choices: Mapping[str, str]) -> dict[str, Answer]:
    return {
        code: Answer(choice, source="preset") for code, choice in choices.items() if is_choice(code, choice)
    }


def is_choice(code: str, choice: str) -> bool:
    return code in CHECKS and choice in CHECKS[code].choices
