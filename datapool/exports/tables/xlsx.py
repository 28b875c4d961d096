"""The workbook: a sheet of articles, and one for each kind of list. Empty, it is the template."""

from collections.abc import Iterator, Sequence
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Any

from datapool.exports.content import Content
from datapool.exports.losses import Losses
from datapool.exports.selections import OwnColumn
from datapool.exports.tables.rows import (
    Column,
    Row,
    about_columns,
    chosen_columns,
    columns_named,
    in_usual_order,
    list_column,
    rows,
    usual_columns,
)
from datapool.exports.tables.sheets import Sheets, new_workbook, write_text
from datapool.plans import template_columns as template
from datapool.plans.model import ListSection
from datapool.plans.targets import LISTS, SECTIONS, Category
from datapool.records.attributes import Attribute
from datapool.records.model import ETIM, Language

_BLOCK = 256 * 1024
_ARTICLES = "Articles"
# Only other systems than ETIM use these.
_UNUSUAL = {f"features.{name}" for name in ("name", "unit", "description", "group", "node", "parent_node")}
_RULES = [
    "Fill in the sheet Articles, with a row for each article. A number, a description and a price suffice.",
    "Keep the headers as they are. Click one to see what it means. Their order does not matter.",
    "You can delete the columns and the sheets that you do not need. They then change nothing.",
    "For another language, copy a column and change its header, as from texts.en.short to texts.de.short.",
    "A price is without VAT, and in euros unless you give price.currency. VAT is a fraction, such as 0.21.",
    "Several values in one cell, such as keywords or the ends of a range, have | between them.",
    "The other sheets have a row for each further price, picture and so on, with its article's number.",
    "Prices of type net_list, gros_list and nrp are public. Others, such as net_customer, are restricted.",
    "Upload the file as it is. You get a report first, and articles that are not in the file stay.",
]
_EMPTY_CELLS = {
    False: "An empty cell leaves the published value as it is.",
    True: "An emptied cell clears the published value, as long as the sheet has its column id.",
}


def write(content: Content, own: Sequence[OwnColumn], losses: Losses) -> Iterator[bytes]:
    """A workbook is an archive, so its first byte comes only when it is whole."""
    with TemporaryFile() as file:
        with new_workbook(file) as workbook:
            lists: dict[ListSection, Sheets] = {}
            if own:
                main = Sheets(workbook, _ARTICLES, chosen_columns(content, own))
            else:
                names = [*usual_columns(content), *about_columns(content)]
                columns = columns_named(names, content.attributes)
                main, lists = _add_sheets(workbook, columns, content.languages, exported=True)
            for row in rows(content, losses, complete=not own):
                _add_row(main, [column.read(row) for column in main.columns], row, losses)
                if lists and (row.article or row.product):
                    _add_items(lists, row, losses)
        file.seek(0)
        yield from iter(partial(file.read, _BLOCK), b"")


def write_template(file: IO[bytes], language: Language, attributes: Sequence[Attribute]) -> None:
    with new_workbook(file) as workbook:
        columns = columns_named(in_usual_order([language], attributes), attributes)
        _add_sheets(workbook, columns, [language], exported=False)


def _add_sheets(
    workbook: Any, columns: list[Column], languages: list[Language], exported: bool
) -> tuple[Sheets, dict[ListSection, Sheets]]:
    main, lists = Sheets(workbook, _ARTICLES, columns), {}
    for section, listed in LISTS.items():
        own = template.list_columns(section, languages).items()
        of_product = template.PRODUCT_KEY if listed.owner == "product" else []
        first, last = (
            columns_named(template.ARTICLE_KEY),
            columns_named([*of_product, "id"] if exported else []),
        )
        between = [list_column(*one) for one in own if one[0] not in _UNUSUAL]
        lists[section] = Sheets(workbook, SECTIONS[section], [*first, *between, *last])
    sheet = workbook.add_worksheet(template.HELP_SHEET)
    sheet.set_column(0, 0, 110)
    for place, rule in enumerate([*_RULES, _EMPTY_CELLS[exported]]):
        write_text(sheet, place, 0, rule)
    return main, lists


def _add_row(sheets: Sheets, cells: list[Any], row: Row, losses: Losses) -> None:
    for place, text in enumerate(cells):
        if type(text) is str and (cut := template.within_a_cell(text)) is not text:
            remark = f"is cut to the {template.MAX_CELL_LENGTH:,} characters that a cell holds"
            losses.value(*row.label, sheets.columns[place].name, text, remark)
            cells[place] = cut
    sheets.add_row(cells)


def _add_items(lists: dict[ListSection, Sheets], row: Row, losses: Losses) -> None:
    for field, value in _without_column(row):
        if value:
            losses.value(*row.label, field, value, "is left out: the workbook has no column for it")
    keys = {"id": row.about["id"], "number": row.article and row.article.number}
    maker = None if row.article else row.product
    keys |= {"manufacturer": maker and maker.manufacturer, "manufacturer_number": maker and maker.number}
    for section, sheets in lists.items():
        for item in _items(section, row):
            cells = [keys[one.name] if one.name in keys else one.read(item) for one in sheets.columns]
            _add_row(sheets, cells, row, losses)


def _items(section: ListSection, row: Row) -> list[Any]:
    owner = getattr(row, LISTS[section].owner)
    if not owner:
        return []
    if section == "prices":
        return [one for one in owner.prices if one is not row.prices["price"]]
    if section == "features":
        return list(owner.classifications[ETIM].features) if ETIM in owner.classifications else []
    if section == "categories":
        return [Category(*one) for one in owner.categories.items()]
    return list(getattr(owner, section))


def _without_column(row: Row) -> Iterator[tuple[str, Any]]:
    yield "extra", row.article and row.article.extra
    if product := row.product:
        yield "product.extra", product.extra
        for system, one in product.classifications.items():
            yield f"classifications.{system}", one.name if system == ETIM else one
        for field in ("translations", *sorted(name.partition(".")[2] for name in _UNUSUAL)):
            yield (
                f"features.{field}",
                [value for one in _items("features", row) if (value := getattr(one, field))],
            )
