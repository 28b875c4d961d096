"""The codes that ETIM BMEcat 5.0 and ETIM xChange 2.0 allow."""

from functools import cache

from babel import Locale
from babel.core import get_global
from babel.numbers import get_territory_currencies

from datapool.records.model import Language, Media

BMECAT_UNITS = """
    ANN BE BG BO BX C62 CA CL CMK CMQ CMT CQ CR CS CT D99 DAY DR GRM HUR KG KGM KTM LTR MGM MLT MMK MMQ MMT
    MTK MTQ MTR PA PF PK PL PR PU RG RL RO SA SEC SET ST TN TNE TU WEE Z2 Z3
"""
XCHANGE_UNITS = BMECAT_UNITS + "CI DZN FOT FTQ HLT INH INQ LBR LTN MIN ONZ SMI YRD"
BMECAT_PACKAGES = """
    BE BG BO BX C62 CA CL CQ CR CS CT CY D99 DR EV KG NE PA PF PK PL PR PU RG RL RO SA SET TN TU WR Z2 Z3
"""
XCHANGE_PACKAGES = BMECAT_PACKAGES + "BJ BR"
HAZARD_CLASSES = "1 2.1 2.2 2.3 3 4.1 4.2 4.3 5.1 5.2 6.1 6.2 7 8 9"
# Why an ETIM feature has no value: missing, not applicable, or unknown.
NO_VALUE = ("MV", "NA", "UN")

# Unicode's list has some that are no country to ISO 3166, and some that are newer than BMEcat's lists.
_OTHER_TERRITORIES = "AC CP CQ DG EA EU EZ IC JE QO TA UN XA XB XK ZZ"
BMECAT_COUNTRIES = set(filter(str.isalpha, map(str, Locale("en").territories))).difference(
    _OTHER_TERRITORIES.split()
)
BMECAT_CURRENCIES = {
    currency for country in BMECAT_COUNTRIES for currency in get_territory_currencies(country)
} - {"SLE", "XCG", "ZWG"} | {"ANG", "BGN", "HRK", "SLL", "ZWL"}
_NEWER_LANGUAGES = {"an", "ht", "ii", "io", "li"}
# Where the last of Unicode's aliases is not the usual code.
_THREE_LETTERS = {"ak": "aka", "de": "deu", "fr": "fra", "gu": "guj", "hr": "hrv", "ro": "ron", "sr": "srp"}

OTHER_MEDIA, OTHER_ATTACHMENT = "MD99", "ATX099"
MEDIA_CODES = {f"MD{n:02}" for n in (*range(1, 36), *range(37, 66), 99)}
ATTACHMENT_TYPES = {f"ATX{n:03}" for n in (*range(1, 5), *range(10, 27), 99)}
ATTACHMENT_SPECIFICATIONS = {f"MDX{n:03}" for n in (*range(2, 66), *range(100, 110), 999)} - {
    f"MDX{n:03}" for n in (3, 4, 6, 9, 11, 31, 32, 36, 40, 43, 44, 46, 56)
}
_MAIN_PICTURE = ("MD01", "ATX015", "normal")
_PICTURES = {"MD02", "MD20", *(f"MD{n}" for n in range(23, 31))}


def media_code(media: Media) -> str:
    """xChange's specifications have BMEcat's numbers. Both lists have a code for any other file."""
    if (given := (media.code or "").replace("MDX0", "MD")) in MEDIA_CODES:
        return given
    return "MD01" if media.purpose in _MAIN_PICTURE else OTHER_MEDIA


def attachment_codes(media: Media) -> tuple[str, str | None]:
    """The type, and its specification."""
    code = media_code(media)
    specification = media.code if media.code in ATTACHMENT_SPECIFICATIONS else code.replace("MD", "MDX0")
    kind = "ATX015" if code in _MAIN_PICTURE else "ATX018" if code in _PICTURES else OTHER_ATTACHMENT
    return (
        media.purpose if media.purpose in ATTACHMENT_TYPES else kind,
        specification if specification in ATTACHMENT_SPECIFICATIONS else None,
    )


@cache
def bmecat_languages() -> dict[Language, str]:
    """ISO 639-2, whose codes come last among Unicode's aliases."""
    aliases = get_global("language_aliases").items()
    found = {short: long for long, short in aliases if len(long) == 3 and len(short) == 2}
    known = {short: long for short, long in found.items() if short not in _NEWER_LANGUAGES}
    return known | _THREE_LETTERS | {"und": "und"}


@cache
def xchange_language(language: Language) -> str:
    """xChange insists on a region, which the pool does not keep. This is the language's usual one."""
    region = "GB" if language == "en" else get_global("likely_subtags").get(language, "").rpartition("_")[2]
    return f"{language}-{region}"
