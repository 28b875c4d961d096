"""Level 7: the names that products give for pictures and documents, against the files that came."""

from datapool.validators.framework import declare

MISSING_FILES = declare(
    "missing-files",
    7,
    "warning",
    "Pictures or documents are named but not delivered",
    "Put them in the archive, send them in an archive of their own, or give their URLs.",
    adjustable=False,
)
AMBIGUOUS_FILE = declare(
    "ambiguous-file",
    7,
    "warning",
    "It is not clear which file a name means",
    "Give the file the same folder in the record and in the archive. Until then the name gets no new file.",
    adjustable=False,
)
UNUSED_FILES = declare(
    "unused-files",
    7,
    "action",
    "Files in the archive are not used",
    "If they are meant for products, check their names against those in the records.",
    adjustable=False,
)
