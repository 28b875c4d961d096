"""The checks, a module a family. Importing a module enters its checks in the catalogue."""

from datapool.validators import (
    across,
    attributes,
    classification,
    codes,
    fields,
    files,
    identifiers,
    links,
    master,
    ordering,
    package,
    placeholders,
    plans,
    prices,
    questions,
    structure,
)

__all__ = [
    "across",
    "attributes",
    "classification",
    "codes",
    "fields",
    "files",
    "identifiers",
    "links",
    "master",
    "ordering",
    "package",
    "placeholders",
    "plans",
    "prices",
    "questions",
    "structure",
]
