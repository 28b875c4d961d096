"""A channel's transfer plan, as it is stored, versioned and exported."""

from typing import Literal

import msgspec

from datapool.formats.delivery import ProvisionType, Removal
from datapool.formats.tables.layout import Described, Layout

# `both` makes an article and its product of one row, as BMEcat does.
Makes = Literal["both", "product", "article"]
ListSection = Literal["prices", "media", "relations", "features", "packaging", "categories"]

# Under replication, two more columns: the value and the name of the column whose turn it is.
EACH_VALUE, EACH_NAME = "(each value)", "(each name)"


class Assignment(Described):
    """Where one target's value comes from: a column, a fixed value or a script. Off, it is untouched."""

    target: str
    on: bool = False
    column: str | None = None
    fixed: str | None = None
    script: str | None = None
    only_on_insert: bool = False
    only_if_filled: bool = False
    # The name of one of the transfer plan's value mappings.
    mapping: str | None = None
    # For a list: add to the values of earlier assignments and rows, and do not replace them.
    accumulate: bool = False


class Rows(Described):
    """Which rows of a record set count."""

    record_set: str = ""
    # A script. Other rows are no business of this plan.
    selection: str | None = None
    # A script. These rows are passed over, and their records stay as they are.
    filter: str | None = None


class Items(Described):
    """Fills a list, such as the prices. Each row gives an item, and several of these add up."""

    section: ListSection
    assignments: list[Assignment] = []
    # With no record set named, the record's own rows.
    rows: Rows = msgspec.field(default_factory=Rows)
    # A keyed hierarchy: in another record set, the columns that hold the plan's key.
    parent_key: list[str] = []
    # Each row gives an item for each of these columns.
    replicate: list[str] = []
    only_on_insert: bool = False
    only_if_filled: bool = False


class Selection(Described):
    """Whether a record is transferred at all. A script takes the place of the choice before it."""

    condition: str | None = None
    # How a key that has no channel mapping yet finds its record. The script gives the record's number.
    existing_item: Literal["number", "manufacturer_number", "gtin", "never"] = "number"
    existing_item_script: str | None = None
    new_item: bool = True
    new_item_script: str | None = None
    # For the channel's own records that a complete file lacks. The script reads the record's fields.
    removed_item: Removal = "leave"
    removed_item_script: str | None = None


class Plan(Described):
    name: str
    makes: Makes = "both"
    rows: Rows = msgspec.field(default_factory=Rows)
    # The columns that name a record for good. With none, it is what *existing item* goes by.
    key: list[str] = []
    # Rows with one key are one record. Otherwise they are duplicates.
    grouped: bool = False
    selection: Selection = msgspec.field(default_factory=Selection)
    assignments: list[Assignment] = []
    items: list[Items] = []


class TransferPlan(Described):
    """Without a layout it lies over a standard reader: a condition, and fixed values and scripts."""

    layout: Layout | None = None
    type: ProvisionType = "mutation"
    currency: str = "EUR"
    # Of the targets that name none, such as `texts.short`.
    language: str = "en"
    # Further languages, whose targets are named like `texts.de.short`.
    languages: list[str] = []
    plans: list[Plan] = []
    # By name: the pool's value for each of the file's. Letter case does not count, and others pass.
    value_mappings: dict[str, dict[str, str]] = {}
