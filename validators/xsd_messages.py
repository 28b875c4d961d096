"""libxml2's schema errors in a supplier's words, by what xmlschema has told of the element."""

import re
from typing import Any

from lxml.etree import _Element as Element

from datapool.phrases import Phrase, say
from datapool.reference.schema import Limits, Schema, Shape
from datapool.validators.framework import MAX_SHOWN_LENGTH, Breach

MAX_SHOWN_PATTERN = 60

_ATTRIBUTE = re.compile(r"Element '[^']*'(?:, attribute|: The attribute) '([^']*)'")
_NAMESPACE = re.compile(r"\{[^{}]*\}")
_FACET = re.compile(r"^\[facet '\w+'\] ")
_EXPECTED = re.compile(r"Expected is (?:one of )?\( (.*) \)")
# By the name of the XSD's type.
_KINDS = {
    "dtBOOLEAN": say("true or false"),
    "dtCOUNT": say("a whole number"),
    "dtCOUNTRIES": say("a country code, such as NL"),
    "dtCURRENCIES": say("a currency code, such as EUR"),
    "dtDATETIME": say("a date, such as 2025-12-31"),
    "dtDATETYPE": say("a date, such as 2025-12-31"),
    "dtFLOAT": say("a number with a decimal point, such as 12.5"),
    "dtINTEGER": say("a whole number"),
    "dtLANG": say("a language code of three small letters, such as eng"),
    "dtNUMBER": say("a number with a decimal point, such as 12.5"),
    "dtPUNIT": say("one of its unit codes, such as C62"),
    "dtTIMETYPE": say("a time, such as 23:59:00"),
}


def explain(schema: Schema, error: Any, element: Element, line_shift: int) -> Breach:
    path = [_name(one) for one in (element, *element.iterancestors())][::-1]
    shapes = [schema.shapes[0]]
    for name in path:
        child = shapes[-1].children.get(name)
        shapes.append(schema.shapes[child.shape] if child else Shape())
    field, value = "/".join(path[2:] or path[-1:]), None

    if named := _ATTRIBUTE.match(error.message):
        attribute, value = _NAMESPACE.sub("", named[1])[:MAX_SHOWN_LENGTH], element.get(named[1])
        field += f"/@{attribute}"
        problem = _of_attribute(error, path[-1], attribute, value, shapes[-1].attributes.get(named[1]))
    elif "This element is not expected" in error.message:
        problem = _unexpected(error, element, shapes[-2])
    elif "Missing child element" in error.message:
        problem = _incomplete(error, element, shapes[-1])
    elif len(element) and not shapes[-1].children:
        problem = say("{element} may hold only text, but has elements in it.", element=path[-1])
    elif error.type_name == "SCHEMAV_CVC_COMPLEX_TYPE_2_3":
        problem = say("{element} may hold only elements, but has text between them.", element=path[-1])
    else:
        value = element.text or ""
        problem = _of_text(error, path[-1], value, shapes[-1].text)
    message = say("{problem} (XSD of {standard})", problem=problem, standard=schema.title)
    return Breach(message, field, value, (element.sourceline or 1) + line_shift)


def _of_attribute(error: Any, element: str, name: str, value: str | None, limits: Limits | None) -> Phrase:
    if value is None:
        return say("{element} lacks the attribute {attribute}.", element=element, attribute=name)
    if limits is None:
        return say("{element} may not have the attribute {attribute}.", element=element, attribute=name)
    subject = say("The attribute {attribute} of {element}", element=element, attribute=name)
    return _of_text(error, subject, value, limits)


def _of_text(error: Any, subject: str | Phrase, text: str, limits: Limits) -> Phrase:
    if not text.strip():
        return say("{subject} is empty. Fill it, or leave it out if it is optional.", subject=subject)
    if limits.kind in _KINDS and not 0 < limits.choice_count == len(limits.choices):
        return say("{subject} must be {kind}.", subject=subject, kind=_KINDS[limits.kind])
    if limits.choices and text not in limits.choices:
        choices = ", ".join(limits.choices) + ("…" if limits.choice_count > len(limits.choices) else "")
        return say("{subject} must be one of: {choices}.", subject=subject, choices=choices)
    if limits.max_length is not None and len(text) > limits.max_length:
        return say(
            "{subject} has {length} characters, and may have {limit}.",
            subject=subject,
            length=len(text),
            limit=limits.max_length,
        )
    if limits.pattern and error.type_name in ("SCHEMAV_CVC_PATTERN_VALID", "SCHEMAV_CVC_MINLENGTH_VALID"):
        if len(limits.pattern) > MAX_SHOWN_PATTERN:
            return say("{subject} does not have the prescribed form.", subject=subject)
        return say("{subject} must match the pattern {pattern}.", subject=subject, pattern=limits.pattern)
    reason = _NAMESPACE.sub("", error.message).partition(": ")[2]
    reason = _FACET.sub("", reason)[:MAX_SHOWN_LENGTH]
    return say("{subject} is not valid: {reason}", subject=subject, reason=reason)


def _unexpected(error: Any, element: Element, parent: Shape) -> Phrase:
    name, above = _name(element), element.getparent()
    assert above is not None
    if name not in parent.children:
        return say("{element} does not belong in {parent}.", element=name, parent=_name(above))
    order = list(parent.children)
    earlier = [_name(one) for one in element.itersiblings("*", preceding=True)][::-1]
    if (limit := parent.children[name].at_most) and earlier.count(name) >= limit:
        return say(
            "{parent} may have at most {limit} of {element}.", parent=_name(above), limit=limit, element=name
        )
    expected = _expected(error)
    later = {_name(one) for one in element.itersiblings("*")}
    for other in order[: order.index(name)]:
        if parent.children[other].required and other not in earlier:
            if other in later:
                return say("{first} must come before {second}.", first=other, second=name)
            return say("{parent} lacks {element}.", parent=_name(above), element=other)
    if passed := [one for one in earlier if one in order[order.index(name) + 1 :]]:
        return say("{first} must come before {second}.", first=name, second=passed[0])
    if expected:
        return say("{element} cannot come here, but only: {expected}.", element=name, expected=expected)
    return say("{element} cannot come after {other}.", element=name, other="".join(earlier[-1:]))


def _incomplete(error: Any, element: Element, shape: Shape) -> Phrase:
    present = {_name(child) for child in element.iterchildren("*")}
    if missing := [name for name, child in shape.children.items() if child.required and name not in present]:
        return say("{parent} lacks {element}.", parent=_name(element), element=", ".join(missing))
    return say("{parent} needs one of: {expected}.", parent=_name(element), expected=_expected(error))


def _expected(error: Any) -> str:
    listed = _EXPECTED.search(_NAMESPACE.sub("", error.message))
    return listed[1] if listed else ""


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2][:MAX_SHOWN_LENGTH]
