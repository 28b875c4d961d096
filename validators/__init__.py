"""The checks, a module a family. Importing a module enters its checks in the catalogue."""

from datapool.validators import (
    across,
    codes,
    fields,
    identifiers,
    master,
    package,
    prices,
    questions,
    structure,
)

__all__ = [
    "across",
    "codes",
    "fields",
    "identifiers",
    "master",
    "package",
    "prices",
    "questions",
    "structure",
]
