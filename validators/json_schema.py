"""Hold a record or the top of a JSON file against its schema, and say plainly what is wrong."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import msgspec

from datapool.phrases import Phrase, say
from datapool.records.json_markup import JsonDialect, JsonMarkup, JsonPath
from datapool.reference import Reference
from datapool.reference.json_schema import JsonSchema
from datapool.validators.framework import Breach

SHOWN_CHOICES = 12

# A fraction is only looked at for its type here, so one that is too large for a float need not fail.
_decode = msgspec.json.Decoder(float_hook=float).decode


@lru_cache(maxsize=1)
def json_schema(dialect: JsonDialect, reference: Reference) -> JsonSchema | None:
    return reference.json_schema(dialect.standard)


def breaches_of_record(schema: JsonSchema, markup: JsonMarkup, line: int) -> Iterator[Breach]:
    validator, record = schema.validators[markup.kind], _decode(markup.source)
    if not validator.is_valid(record):
        lines: dict[tuple[str | None, str], int] = {}
        for path, breach in _breaches(validator, record):
            # Finding a line takes a pass over the record, and a repeated fault is shown only once.
            if (fault := (breach.field, str(breach.message))) not in lines:
                lines[fault] = line + markup.lines_before(path)
            yield breach._replace(line=lines[fault])


def breaches_of_top(schema: JsonSchema, dialect: JsonDialect) -> Iterator[Breach]:
    for path, breach in _breaches(schema.validators["top"], dialect.top):
        starts = (tuple(path[:length]) for length in (3, 2, 1))
        yield breach._replace(line=next(filter(None, map(dialect.lines.get, starts)), None))


def _breaches(validator: Any, document: Any) -> Iterator[tuple[JsonPath, Breach]]:
    for error in validator.iter_errors(document):
        path, kind, terms = error.instance_path, error.kind.name, error.kind.as_dict()
        if kind == "additionalProperties":
            for name in terms["unexpected"]:
                yield [*path, name], Breach(say("The schema has no such member here."), _field([*path, name]))
        else:
            plain = not isinstance(error.instance, list | dict)
            value = msgspec.json.encode(error.instance).decode().strip('"') if plain else None
            yield path, Breach(_message(kind, terms), _field(path), value)


def _field(path: JsonPath) -> str:
    return "/".join(step for step in path if isinstance(step, str))


def _message(kind: str, terms: dict[str, Any]) -> Phrase:
    match kind:
        case "required":
            return say("{name} is required here.", name=terms["property"])
        case "type":
            return say("It must be of the type {types}.", types=", ".join(terms["types"]))
        case "enum":
            options = [str(option) for option in terms["options"]]
            shown = ", ".join(options[:SHOWN_CHOICES]) + (", …" if len(options) > SHOWN_CHOICES else "")
            return say("It must be one of {choices}.", choices=shown)
        case "pattern":
            return say("It must match the pattern {pattern}.", pattern=terms["pattern"])
        case "maxLength":
            return say("It may have at most {limit} characters.", limit=terms["limit"])
        case "minLength" | "minItems" if terms["limit"] == 1:
            return say("It may not be empty.")
        case "uniqueItems":
            return say("It has the same entry twice.")
    return say(
        "It breaks the schema's rule {rule}: {terms}.", rule=kind, terms=", ".join(map(str, terms.values()))
    )
