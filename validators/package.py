"""Level 1: the upload as a whole."""

from collections.abc import Iterator, Mapping

from datapool.validators.framework import Finding, declare
from datapool.validators.identifiers import GLN_CHECK_DIGIT, is_gln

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
)


def check_sender(named: Mapping[str, int], owners: Mapping[str, int], supplier_id: int) -> Iterator[Finding]:
    """`named` has the header's GLNs with their lines, `owners` the supplier of each registered GLN."""
    own = {gln for gln, owner in owners.items() if owner == supplier_id}
    for gln, line in named.items():
        if not is_gln(gln):
            message = "The header's supplier GLN is not a valid GLN, so it names nobody."
            yield GLN_CHECK_DIGIT.finding(message, None, "supplier", gln, line)
        elif owners.get(gln, supplier_id) != supplier_id or (own and own.isdisjoint(named)):
            message = (
                f"The header on line {line} names the supplier with GLN {gln}, which is not this account's."
            )
            yield WRONG_SUPPLIER.finding(message, None, "supplier", gln, line)
