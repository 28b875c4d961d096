"""Reading parameters.xml. Each element is tidied, and then judged by our schema."""

import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from lxml import etree
from msgspec.structs import replace
from xmlschema import XMLSchema, XMLSchemaValidationError

from datapool.addresses import MAX_REPORT_ADDRESSES, is_email_address
from datapool.errors import UnreadableFile
from datapool.formats.bmecat.xml import attributes, spelt_name
from datapool.formats.delivery import ProvisionType
from datapool.formats.nesting import TOO_DEEP_FOR_LIBXML2, is_deeper_xml
from datapool.formats.parameters import Parameters
from datapool.phrases import Phrase, any_of, say
from datapool.records import values
from datapool.records.entry import Flaw

SCHEMA = Path(__file__).parents[1] / "validators" / "parameters.xsd"
ROOT = "UCProcessParameters"

_TYPES: dict[str, ProvisionType] = {"ReplaceExistingCatalog": "complete", "UpdateExistingCatalog": "mutation"}
# 2BA's code: the type that it is for, our question, and our choices.
_CHECK_CODES: dict[str, tuple[ProvisionType, str, dict[str, str]]] = {
    "7000160": ("complete", "media-omitted", {"106": "keep", "108": "remove"}),
    "7000161": ("mutation", "media-omitted", {"166": "keep", "165": "remove"}),
}
# Passing over one of these could load, remove or publish what the supplier meant to hold back.
_DECISIVE = re.compile("SkipLoad.*|.*MutationCode|PublishMethod|ErrorThresholdPercentage")
_EXPECTED = {
    "boolean": say("true or false"),
    "Percentage": say("a number from 0 to 100"),
    "Line": say("up to 255 characters"),
}
_NIL = "{http://www.w3.org/2001/XMLSchema-instance}nil"


class ParameterFile:
    def __init__(self, source: bytes, max_depth: int) -> None:
        self.flaws: list[Flaw] = []
        self._values: dict[str, Any] = {}
        self._lines: dict[str, int] = {}
        self._choices: dict[ProvisionType, dict[str, str]] = {"complete": {}, "mutation": {}}
        for element in _parse(source, max_depth):
            declaration = _declarations().get(spelt_name(element).lower())
            if declaration is None or declaration.local_name == "Check":
                self._unknown(element)
            elif declaration.local_name == "InteractiveChecks":
                for check in element:
                    self._read_check(check)
            else:
                self._read_value(element, declaration)
        given = self._values.get
        self.parameters = Parameters(
            generated_by=given("GeneratedBy"),
            description=given("PackageDescription"),
            report_addresses=self._addresses(),
            report_language=given("ReportLanguage", "").lower() or None,
            publish_automatically=(method := given("PublishMethod")) and method == "AutoAcceptStagingData",
            error_threshold=given("ErrorThresholdPercentage"),
            skip_products=given("SkipLoadProducts", False),
            skip_articles=given("SkipLoadArticlesAndPrices", False),
            skip_prices=given("SkipLoadPrices", False),
            skip_media=given("SkipLoadAttachments", False),
            type=self._type(),
            accept_any_gln=given("AutoConvertToMasterGLN", False),
            show_all_messages=given("ShowAllMessages", False),
        )

    def for_type(self, provision_type: ProvisionType) -> Parameters:
        """With the choices made in advance, since 2BA has a code for each type."""
        return replace(self.parameters, choices=self._choices[provision_type])

    def _read_value(self, element: etree._Element, declaration: Any) -> None:
        name, line = declaration.local_name, element.sourceline or 1
        text = values.line("".join(element.itertext())) or ""
        # An empty <SkipLoadPrices/> may well be meant as yes.
        is_switch = declaration.type.local_name == "boolean" and _DECISIVE.fullmatch(name)
        if not text and not len(element) and (not is_switch or values.flag(element.get(_NIL, ""))):
            return
        tidy = Element(declaration.name)
        tidy.text = _as_declared(text, declaration.type)
        tidy.extend(Element(spelt_name(child)) for child in element)
        try:
            value = declaration.decode(tidy, decimal_type=float)
        except XMLSchemaValidationError:
            choices = declaration.type.enumeration
            expected = _EXPECTED.get(declaration.type.local_name) or (
                any_of(choices) if choices else say("plain text")
            )
            self._cannot_use(name, text, say("must be {expected}", expected=expected), line)
            return
        self._lines.setdefault(name, line)
        if self._values.setdefault(name, value) != value:
            self._cannot_use(
                name, text, say("has another value on line {lines}", lines=self._lines[name]), line
            )

    def _read_check(self, element: etree._Element) -> None:
        if spelt_name(element).lower() != "check":
            self._unknown(element)
            return
        declaration, line = _declarations()["check"], element.sourceline or 1
        given = {name.lower(): text.strip().lower() for name, text in attributes(element)}
        code, choice = given.get("code", ""), given.get("solutionid", "")
        if not declaration.is_valid(Element(declaration.name, Code=code, SolutionId=choice)):
            self._cannot_use("Check", f"{code} {choice}".strip(), say("needs a Code and a SolutionId"), line)
            return
        types = list(self._choices)
        if code in _CHECK_CODES:
            provision_type, question, choices = _CHECK_CODES[code]
            if choice not in choices:
                self._cannot_use(
                    "Check", choice, say("needs SolutionId {choices}", choices=any_of(list(choices))), line
                )
                return
            types, code, choice = [provision_type], question, choices[choice]
        for provision_type in types:
            if self._choices[provision_type].setdefault(code, choice) != choice:
                raise _fault(line, say("Check gives {code} a second, different answer", code=code))

    def _addresses(self) -> list[str]:
        name = "SendReportToEmail"
        addresses: dict[str, None] = {}
        for part in filter(None, map(str.strip, re.split("[;,]", self._values.get(name, "")))):
            named = re.fullmatch(r"[^<>]*<([^<>]*)>", part)
            if not is_email_address(address := (named[1] if named else part).lower()):
                self._cannot_use(
                    name, part, say("holds something that is no e-mail address"), self._lines[name]
                )
            else:
                addresses[address] = None
        if beyond := list(addresses)[MAX_REPORT_ADDRESSES:]:
            problem = say("has more than {limit} addresses", limit=MAX_REPORT_ADDRESSES)
            self._cannot_use(name, "; ".join(beyond), problem, self._lines[name])
        return list(addresses)[:MAX_REPORT_ADDRESSES]

    def _type(self) -> ProvisionType | None:
        switch, name = "OverrulePackageMutationCode", "PackageMutationCode"
        overrules, code = self._values.get(switch), self._values.get(name)
        if overrules and not code:
            raise _fault(self._lines[switch], say("{switch} needs a {name}", switch=switch, name=name))
        if code and overrules is None:
            self._warn(name, code, say("has no effect without {switch}", switch=switch), self._lines[name])
        return _TYPES[code] if code and overrules else None

    def _unknown(self, element: etree._Element) -> None:
        self._warn(spelt_name(element), "", say("is not known in this place"), element.sourceline or 1)

    def _cannot_use(self, name: str, text: str, problem: Phrase, line: int) -> None:
        if _DECISIVE.fullmatch(name):
            raise _fault(
                line, say('{name} is "{text}", but {problem}', name=name, text=text[:60], problem=problem)
            )
        self._warn(name, text, problem, line)

    def _warn(self, name: str, text: str, problem: Phrase, line: int) -> None:
        self.flaws.append(
            Flaw(
                "parameter",
                name,
                text,
                say("In parameters.xml, {name} {problem}", name=name[:60], problem=problem),
                line,
            )
        )


def _parse(source: bytes, max_depth: int) -> etree._Element:
    parser = etree.XMLParser(
        resolve_entities=False, load_dtd=False, no_network=True, remove_comments=True, remove_pis=True
    )
    too_deep = say("it is nested over the limit of {limit} levels", limit=max_depth)
    try:
        root = etree.fromstring(source, parser)
    except etree.XMLSyntaxError as error:
        broken = say("the XML breaks ({msg})", msg=error.msg.partition(", line")[0])
        raise _fault(error.lineno or 1, too_deep if TOO_DEEP_FOR_LIBXML2 in error.msg else broken) from None
    if is_deeper_xml(root, max_depth):
        raise _fault(root.sourceline or 1, too_deep)
    if spelt_name(root).lower() != ROOT.lower():
        raise _fault(root.sourceline or 1, say("the root element must be {root}", root=ROOT))
    for entity in root.iter(etree.Entity):
        raise _fault(entity.sourceline or 1, say("entities are not read, so their text must be written out"))
    return root


def _as_declared(text: str, kind: Any) -> str:
    """Letter case, a decimal comma and a per cent sign are forgiven."""
    if kind.local_name == "Percentage":
        with suppress(ValueError):
            return values.decimal(text.removesuffix("%")) or text
    spellings = ("true", "false") if kind.local_name == "boolean" else kind.enumeration or ()
    return next((one for one in spellings if one.lower() == text.lower()), text)


@cache
def _declarations() -> dict[str, Any]:
    """The schema's elements, by their names in lower case."""
    root: Any = XMLSchema(str(SCHEMA)).elements[ROOT]
    return {one.local_name.lower(): one for one in root.iter() if one is not root}


def _fault(line: int, problem: Phrase) -> UnreadableFile:
    return UnreadableFile(
        say(
            "parameters.xml, line {line}: {problem}. Mend it, and send the archive again.",
            line=line,
            problem=problem,
        ),
        line,
    )
