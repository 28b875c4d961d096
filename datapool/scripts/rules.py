"""Calculated attributes: a supplier's rules, worked out on one product."""

import re
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from msgspec.structs import replace

from datapool.phrases import Phrase, phrase_of, say
from datapool.records import values
from datapool.records.attributes import Attribute, name_of
from datapool.records.model import Language, Product
from datapool.scripts.fields import field_names, field_of, is_restricted, needs_language
from datapool.scripts.script import Script, compile_script
from datapool.scripts.values import (
    ScriptError,
    Value,
    as_boolean,
    as_date,
    as_number,
    as_text,
    is_empty,
    limit_text,
)
from datapool.scripts.world import World

_OWN = "attributes."
_FEATURE = re.compile(r"""(?<=["'{])features\.[^"'{}]+(?=["'}])|features\.\w+""")


class Rule(NamedTuple):
    attribute: Attribute
    script: Script
    # The script's inputs by their technical names, and those of them that follow the language.
    fields: list[str]
    by_language: list[str]

    @property
    def reads(self) -> set[str]:
        """The attributes of its own product."""
        return {name_of(field.removeprefix(_OWN)) for field in self.fields if field.startswith(_OWN)}


class Failure(NamedTuple):
    key: str
    problem: Phrase


class Calculator:
    """Raises ScriptError if a rule of the world's attributes cannot be used."""

    def __init__(self, world: World) -> None:
        self._world = world
        rules = {one.name: _compiled(one, world) for one in world.attributes if one.rule}
        self._names = set(rules)
        self.rules = [rules[name] for name in _in_order(rules)]
        self.is_pure = all(rule.script.is_pure for rule in self.rules)

    def calculate(self, product: Product) -> tuple[Product, list[Failure]]:
        """A rule that fails leaves no value, since the last one would no longer be true."""
        held = {key: value for key, value in product.attributes.items() if name_of(key) not in self._names}
        product, failures, length = replace(product, attributes=held), [], 0
        for rule in self.rules:
            for key, language in self._turns(rule, product):
                try:
                    result = rule.script([self._read(product, field, language) for field in rule.fields])
                    if (value := _stored(rule.attribute, result)) is not None:
                        limit_text(length := length + len(str(value)))
                        held[key] = value
                except ScriptError as error:
                    failures.append(Failure(key, phrase_of(error)))
        return product, failures

    def _turns(self, rule: Rule, product: Product) -> Iterator[tuple[str, Language | None]]:
        """Per language, those in which the product has something for the rule to read."""
        if not rule.attribute.per_language:
            yield rule.attribute.name, None
            return
        for language in sorted(_languages(product) if rule.by_language else product.texts):
            read = (self._read(product, field, language) for field in rule.by_language)
            if not rule.by_language or not all(map(is_empty, read)):
                yield f"{rule.attribute.name}.{language}", language

    def _read(self, product: Product, field: str, language: Language | None) -> Value:
        return field_of(product, field, language, self._world.attributes)


def _compiled(attribute: Attribute, world: World) -> Rule:
    text = attribute.rule or ""
    fields = [
        *field_names("product", set(re.findall(r"\.([a-z]{2,3})\b", text)), world.attributes),
        *_FEATURE.findall(text),
    ]
    # An attribute is also known by its bare name.
    names = {field.removeprefix(_OWN): field for field in fields} | {field: field for field in fields}
    try:
        script = compile_script(text, names, world)
        fields = [names[name] for name in script.inputs]
        by_language = [field for field in fields if needs_language("product", field, world.attributes)]
        _require_fit(attribute, script, by_language)
    except ScriptError as error:
        raise ScriptError(
            say("in the rule of {name}, {problem}", name=attribute.name, problem=phrase_of(error))
        ) from None
    return Rule(attribute, script, fields, by_language)


def _require_fit(attribute: Attribute, script: Script, by_language: Sequence[str]) -> None:
    if restricted := next(filter(is_restricted, script.looked_up), None):
        raise ScriptError(say("{field} is restricted, and every consumer sees attributes", field=restricted))
    if by_language and not attribute.per_language:
        raise ScriptError(
            say(
                "{field} has a value per language: name one, as in color.en or texts.en.short, "
                "or give this attribute a value per language too",
                field=by_language[0].removeprefix(_OWN),
            )
        )


def _in_order(rules: dict[str, Rule]) -> list[str]:
    inputs = {name: sorted(rule.reads & rules.keys()) for name, rule in rules.items()}
    try:
        return list(TopologicalSorter(inputs).static_order())
    except CycleError as error:
        raise ScriptError(say("the rules go in a circle: {names}", names=" → ".join(error.args[1]))) from None


def _languages(product: Product) -> set[Language]:
    own = {key.partition(".")[2] for key in product.attributes}
    return {*product.texts, *product.series, *product.type_names, *own} - {""}


def _stored(attribute: Attribute, result: Value) -> Any:
    if is_empty(result):
        return None
    if attribute.type == "text":
        return values.paragraphs(as_text(result))
    if attribute.type == "boolean":
        return as_boolean(result)
    return as_text(as_number(result) if attribute.type == "number" else as_date(result))
