"""Level 2: how a record is built."""

from collections.abc import Iterable, Iterator
from itertools import islice

from datapool.phrases import say
from datapool.records.entry import Entry
from datapool.records.json_markup import JsonDialect, JsonMarkup
from datapool.records.markup import Dialect
from datapool.validators.framework import Breach, Finding, Rules, declare, flaws, on_entries
from datapool.validators.json_schema import breaches_of_record, breaches_of_top, json_schema
from datapool.validators.xsd import validation

# Of one record, or of the header.
MAX_EXAMINED_BREACHES = 100
MAX_REPORTED_BREACHES = 10

XSD_RECORD = declare(
    "xsd-record",
    2,
    "warning",
    "A record does not follow the official XSD",
    "Mend your export where the message says. The pool has read what it could, but other systems may not.",
)
XSD_HEADER = declare(
    "xsd-header",
    2,
    "warning",
    "The header does not follow the official XSD",
    "Mend your export where the message says. The pool has read what it could, but other systems may not.",
    adjustable=False,
)
XSD_NAMESPACE = declare(
    "xsd-namespace",
    2,
    "warning",
    "The file is not in the namespace of the official XSD",
    "Put that namespace in the xmlns attribute of BMECAT. The file is checked as if it were there.",
    adjustable=False,
)
XSD_CHECKS = (XSD_RECORD, XSD_HEADER, XSD_NAMESPACE)
SCHEMA_RECORD = declare(
    "json-schema-record", 2, "warning", "A record does not follow the official JSON Schema", XSD_RECORD.remedy
)
SCHEMA_HEADER = declare(
    "json-schema-header",
    2,
    "warning",
    "The header does not follow the official JSON Schema",
    XSD_HEADER.remedy,
    adjustable=False,
)
JSON_SCHEMA_CHECKS = (SCHEMA_RECORD, SCHEMA_HEADER)


@on_entries(
    declare(
        "misplaced-element",
        2,
        "error",
        "A record is built wrongly",
        "Check how the record is built around that line, such as its start and end tags.",
    ),
    having="flaws",
)
def misplaced_element(entry: Entry, _: Rules) -> Iterator[Breach]:
    return flaws(entry, "structure")


@on_entries(XSD_RECORD)
def record_follows_schema(entry: Entry, rules: Rules) -> Iterable[Breach]:
    markup = entry.markup
    if isinstance(markup, JsonMarkup):
        if schema := json_schema(markup.dialect, rules.reference):
            breaches = _bounded(breaches_of_record(schema, markup, entry.line))
            return (breach._replace(check=SCHEMA_RECORD) for breach in breaches)
    elif markup and (against := validation(markup.dialect, rules.reference)):
        return _bounded(against.of_record(markup, entry.line))
    return ()


def check_top(dialect: Dialect | JsonDialect | None, rules: Rules) -> Iterator[Finding]:
    """The root and the header."""
    if isinstance(dialect, JsonDialect):
        if schema := json_schema(dialect, rules.reference):
            for message, field, value, line, _ in _bounded(breaches_of_top(schema, dialect)):
                yield SCHEMA_HEADER.finding(message, None, field, value, line)
        return
    if not (dialect and (against := validation(dialect, rules.reference))):
        return
    if dialect.namespace != against.schema.namespace:
        message = say(
            "The XSD of {standard} has the namespace {namespace}, and the file has {own}.",
            standard=against.schema.title,
            namespace=against.schema.namespace or say("none"),
            own=say("another") if dialect.namespace else say("none"),
        )
        yield XSD_NAMESPACE.finding(message, None, "BMECAT/@xmlns", dialect.namespace, dialect.top.sourceline)
    for message, field, value, line, _ in _bounded(against.of_header()):
        yield XSD_HEADER.finding(message, None, field, value, line)


def _bounded(breaches: Iterator[Breach]) -> Iterator[Breach]:
    """A fault that is repeated, such as in each price, is reported at its first place."""
    distinct: dict[tuple[str | None, str], Breach] = {}
    for breach in islice(breaches, MAX_EXAMINED_BREACHES):
        distinct.setdefault((breach.field, str(breach.message)), breach)
    yield from islice(distinct.values(), MAX_REPORTED_BREACHES)
    if len(distinct) > MAX_REPORTED_BREACHES:
        yield Breach(say("There are more. They are listed once these are mended."))
