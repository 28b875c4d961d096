"""The columns of the template, and so of CSV and XLSX exports, and how values stand in their cells."""

from collections.abc import Iterable, Sequence

from datapool.plans.model import ListSection, TransferPlan
from datapool.plans.targets import LISTS, Target, item_targets, record_targets
from datapool.records import values
from datapool.records.attributes import Attribute
from datapool.records.model import Language

# An article's row has the leading price of these types, and the sheet of prices has the rest.
PRICES = {"price": "net_list", "net_price": "net_customer", "retail_price": "nrp"}
# An export has these too. An upload cannot change them.
ABOUT_THE_ROW = {
    "id": "Pool id",
    "supplier": "Supplier's code",
    "kind": "Article, or a product that has none",
    "change": "Changed or removed",
    "modified_at": "Last change",
    "product_id": "Pool id of the product",
}
AS_JSON = (*(one for one in LISTS if one != "features"), "classifications", "extra", "product_extra")
# How the rows of a list name an article, and a product that has none.
ARTICLE_KEY, PRODUCT_KEY = ["number"], ["manufacturer", "manufacturer_number"]
HELP_SHEET = "Read me"
# Excel's limit, in UTF-16 units.
MAX_CELL_LENGTH = 32_767

_CUT = " […]"
_ANY = "*"
_PRICE_CAPTIONS = {
    "price": "List price without VAT",
    "net_price": "Net price",
    "retail_price": "Retail price",
}


def record_columns(languages: Iterable[Language], attributes: Iterable[Attribute]) -> dict[str, Target]:
    """A price's path starts with its column, as in `price.currency`."""
    transfer_plan = _in(languages)
    columns = _naming_their_language(record_targets(transfer_plan, "both", attributes).values())
    for column, caption in _PRICE_CAPTIONS.items():
        for field, target in item_targets(transfer_plan, "prices").items():
            name = column if field == "amount" else f"{column}.{field}"
            named = caption if field == "amount" else f"{caption}: {target.caption}"
            if field != "type":
                columns[name] = target._replace(name=name, caption=named, path=(column, field))
    return columns


def list_columns(section: ListSection, languages: Iterable[Language]) -> dict[str, Target]:
    """A target has its name within the item."""
    targets = _naming_their_language(item_targets(_in(languages), section).values())
    return {f"{section}.{name}": target for name, target in targets.items()}


def languages_in(headers: Iterable[str], attributes: Iterable[Attribute]) -> list[Language]:
    patterns = [
        *record_columns([_ANY], attributes),
        *(name for one in LISTS for name in list_columns(one, _ANY)),
    ]
    starts = {name.partition(_ANY)[0].casefold() for name in patterns if _ANY in name}
    named = {
        header.removeprefix(start).partition(".")[0]
        for header in map(str.casefold, headers)
        for start in starts
        if header.startswith(start)
    }
    return sorted(one for one in named if values.language(one) == one)


def _in(languages: Iterable[Language]) -> TransferPlan:
    return TransferPlan(language="?", languages=list(languages))


def _naming_their_language(targets: Iterable[Target]) -> dict[str, Target]:
    """There is no channel whose default language could stand in."""
    return {one.name: one for one in targets if not one.path[-1].endswith("?") and "?" not in one.path}


def joined(items: Sequence[str]) -> str:
    return " | ".join([one.replace("|", "¦") for one in items])


def splitting(column: str) -> str:
    """The script that undoes `joined`."""
    return f'split(replace(replace({column}, "|", "\\n"), "¦", "|"), "\\n")'


def within_a_cell(text: str) -> str:
    if len(text) <= MAX_CELL_LENGTH // 2 or len(units := text.encode("utf-16-le")) <= 2 * MAX_CELL_LENGTH:
        return text
    return units[: 2 * (MAX_CELL_LENGTH - len(_CUT))].decode("utf-16-le", "ignore").rstrip() + _CUT
