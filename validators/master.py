"""Level 8: the file against MASTER."""

from datapool.validators.framework import declare

UNKNOWN_ARTICLE = declare(
    "unknown-article",
    8,
    "error",
    "An update names an article that MASTER does not hold",
    "Check the number, or deliver the whole article first.",
)
NOTHING_TO_DELETE = declare(
    "nothing-to-delete",
    8,
    "action",
    "A delete names an article that MASTER does not hold",
    "Nothing, if the number is right.",
)
REMOVAL_HELD = declare(
    "removal-held",
    8,
    "action",
    "Missing records are kept",
    "Give every record a number. The next complete provision then removes what is really missing.",
)
CHANGED_SINCE = declare(
    "changed-since",
    8,
    "error",
    "A record has changed since the provision that is being restored",
    "Restore the later provision first, or deliver the record as it should be.",
)
