"""The header: who sends the catalogue, and the defaults for its records."""

from collections.abc import Callable
from datetime import date

import msgspec

from datapool.errors import UnreadableFile
from datapool.formats.bmecat.xml import Element, child_text, children, type_of
from datapool.formats.delivery import OWN_EXPORT
from datapool.phrases import phrase_of, say
from datapool.records import values
from datapool.records.model import DecimalText, Language

GLN_TYPES = ("gln", "iln")


class Party(msgspec.Struct):
    name: str | None
    gln: str | None


class Defaults(msgspec.Struct):
    """All that a record takes from the header, and nothing that changes with each export."""

    language: Language
    languages: list[Language]
    currency: str | None
    territories: list[str]
    media_root: str
    price_factor: DecimalText | None
    valid_from: date | None
    valid_to: date | None
    parties: dict[str, Party]
    exported: bool


class Header(msgspec.Struct):
    defaults: Defaults
    supplier_glns: dict[str, int]
    etim_guideline: str


def read_header(header: Element) -> Header:
    catalog = next(iter(children(header, "CATALOG")), None)
    parties = _parties(header)
    declared = sorted(children(catalog, "LANGUAGE"), key=lambda one: not values.flag(one.get("default", "")))
    languages = [values.language(one.text or "") for one in declared] or [values.UNKNOWN_LANGUAGE]
    defaults = Defaults(
        language=languages[0],
        languages=sorted(languages),
        currency=_default(catalog, "CURRENCY", values.upper_code),
        territories=sorted(
            {code for one in children(catalog, "TERRITORY") if (code := values.upper_code(one.text or ""))}
        ),
        media_root=child_text(catalog, "MIME_ROOT"),
        price_factor=_default(catalog, "PRICE_FACTOR", values.positive),
        valid_from=_default(catalog, "VALID_START_DATE", values.first_day),
        valid_to=_default(catalog, "VALID_END_DATE", values.last_day),
        parties=parties,
        exported=child_text(header, "GENERATOR_INFO") == OWN_EXPORT,
    )
    extensions = next(iter(children(header, "USER_DEFINED_EXTENSIONS")), None)
    return Header(defaults, _supplier_glns(header, parties), child_text(extensions, "UDX.EDXF.VERSION"))


def _default[T](catalog: Element | None, name: str, convert: Callable[[str], T | None]) -> T | None:
    for element in children(catalog, name):
        try:
            return convert(element.text or "")
        except ValueError as problem:
            raise UnreadableFile(
                say(
                    "The header's {name} on line {line} {problem}. It applies to every price, so mend it "
                    "and send the file again.",
                    name=name,
                    line=element.sourceline,
                    problem=phrase_of(problem),
                ),
                element.sourceline,
            ) from None
    return None


def _glns(identifiers: list[Element]) -> dict[str, int]:
    return {
        gln: one.sourceline or 1
        for one in identifiers
        if type_of(one) in GLN_TYPES and (gln := values.code("".join((one.text or "").split())))
    }


def _parties(header: Element) -> dict[str, Party]:
    parties: dict[str, Party] = {}
    for group in children(header, "PARTIES"):
        for party in children(group, "PARTY"):
            identifiers = children(party, "PARTY_ID")
            name = child_text(next(iter(children(party, "ADDRESS")), None), "NAME")
            described = Party(values.line(name), next(iter(_glns(identifiers)), None))
            parties |= {(one.text or "").strip(): described for one in identifiers}
    return parties


def _supplier_glns(header: Element, parties: dict[str, Party]) -> dict[str, int]:
    references = children(header, "SUPPLIER_IDREF")
    glns = _glns(references)
    for supplier in children(header, "SUPPLIER"):
        glns |= _glns(children(supplier, "SUPPLIER_ID"))
    for reference in references:
        party = parties.get((reference.text or "").strip())
        if party and party.gln:
            glns[party.gln] = reference.sourceline or 1
    return glns
