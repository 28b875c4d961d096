"""A supplier's own file as a delivery: each record's rows are a piece, which its plan reads."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import msgspec
from xxhash import xxh3_128_digest

from datapool.formats.delivery import Parsed, Piece
from datapool.formats.settling import note_gtins
from datapool.formats.steps import Steps
from datapool.phrases import say
from datapool.plans.building import Builder
from datapool.plans.columns import Sheet
from datapool.plans.compiled import CompiledItems, CompiledPlan
from datapool.plans.compiling import Compiler
from datapool.plans.cutting import Found
from datapool.plans.drafts import Draft
from datapool.plans.linking import link_products
from datapool.plans.running import Failed, Row, counts, run
from datapool.plans.targets import LISTS
from datapool.records.documents import to_json
from datapool.records.entry import Entry, Flaw
from datapool.records.keys import SEPARATOR, product_key
from datapool.records.model import REGULAR, Kind

# They go to an article's product along with the rest, and are no reason to touch it.
_SHARED = frozenset({"gtin", "status_code"})


class Reader:
    def __init__(self, compiler: Compiler, plans: list[CompiledPlan], records: list[Found]) -> None:
        transfer_plan, attributes = compiler.transfer_plan, compiler.world.attributes
        self._records, self._is_pure = records, compiler.is_pure
        self._builder = Builder(transfer_plan, attributes)
        self._children = {
            id(items): _children(plan, items) for plan in plans for items in plan.items if items.sheet
        }
        self._tells_new = any(one.only_on_insert for plan in plans for one in plan.fills) or any(
            one.only_on_insert for plan in plans for one in plan.items
        )
        conventions = {name: sheet.conventions for name, sheet in compiler.sheets.items()}
        digest = xxh3_128_digest(to_json([transfer_plan, list(attributes), conventions]))
        # Two plans can read one row.
        self._digests = {id(plan): digest + b"%d " % index for index, plan in enumerate(compiler.plans)}
        self.kinds: frozenset[Kind] = frozenset(found.plan.kind for found in records)
        if any(plan.plan.makes == "both" and _speaks_of_products(plan) for plan in plans):
            self.kinds |= {"product"}
        self.pieces = [self._piece(position) for position, one in enumerate(records) if not one.passed]
        if any(plan.plan.makes != "both" for plan in plans):
            link_products(records, self.pieces)
            self.pieces.sort(key=lambda piece: piece.kind != "product")

    def _piece(self, position: int) -> Piece:
        found = self._records[position]
        held, kind = found.held, found.plan.plan.makes
        text = "\0".join([f"{sheet.name}\0{sheet.text(row)}" for sheet, row in self._rows(found)])
        marks = b"new" if self._tells_new and not held else b"any"
        digest = (
            xxh3_128_digest(self._digests[id(found.plan)] + marks + text.encode())
            if self._is_pure and not found.flaw
            else None
        )
        piece = Piece(self._number(found), found.line, position, len(text), digest)
        # A refusal's trace has the key too, so only one record may have it.
        piece.mapping = "" if found.flaw and found.flaw.kind == "key" else found.mapping or ""
        piece.record_id = held.id if held else None
        piece.kind = None if kind == "both" else kind
        if kind == "product":
            gln, piece.manufacturer, _ = found.maker or (None, None, None)
            if held and not (gln or piece.manufacturer) and piece.key:
                piece.key = (held.identity or "").partition(SEPARATOR)[0] + SEPARATOR + piece.key
            else:
                piece.key = product_key(gln, piece.manufacturer, piece.key)
        return piece

    def _number(self, found: Found) -> str | None:
        """The one that it will have. A record that the plan can only amend goes by what was sought."""
        held = found.held
        if found.number and (not held or held.number == found.number):
            return found.number
        fill = found.plan.last_fill(found.plan.number_target)
        if held and (not fill or fill.only_on_insert or (fill.only_if_filled and not found.number)):
            return held.number
        return found.number if fill else found.sought or found.key

    def _rows(self, found: Found) -> list[tuple[Sheet, int]]:
        """All that feed the record."""
        if found.plan.sheet and not (self._children or found.later or found.rows[1:]):
            return [(found.plan.sheet, found.rows[0])]
        rows = []
        for layer in (found, *found.later):
            assert layer.plan.sheet
            rows += [(layer.plan.sheet, row) for row in layer.rows]
            for items in layer.plan.items if self._children else ():
                if items.sheet:
                    rows += [(items.sheet, row) for row in self._child_rows(layer, items)]
        return rows

    def _child_rows(self, found: Found, items: CompiledItems) -> list[int]:
        children = self._children[id(items)]
        if items.parent_key:
            return children.get(found.key, []) if found.key else []
        return [child for row in found.rows for child in children.get(row, ())]

    def read(self, piece: Piece) -> Steps[Parsed]:
        found = self._records[piece.offset]
        draft = Draft(is_known=piece.record_id is not None)
        for layer in (found, *found.later):
            rows = [layer.row(position) for position in range(len(layer.rows))]
            yield from draft.assign(layer.plan.fills, rows)
            for items in layer.plan.items:
                yield
                own = _as_rows(items.sheet, self._child_rows(layer, items)) if items.sheet else rows
                draft.add_items(items, own)
        entry = yield from self._entry(found, draft)
        yield
        shown = [sheet.table.shown(row) for sheet, row in dict.fromkeys(self._rows(found)) if sheet.table]
        return entry, msgspec.json.encode(shown if shown[1:] else shown[0])

    def _entry(self, found: Found, draft: Draft) -> Steps[Entry]:
        yield
        plan, held, number = found.plan, found.held, self._number(found)
        draft.values[plan.number_target] = number
        selection = plan.plan.selection
        if held and held.expired_here and (selection.removed_item == "expire" or plan.removed):
            draft.values.setdefault("status_code", REGULAR)
        flaws = [found.flaw] if found.flaw else draft.flaws
        # A flaw's message names its row, which may move.
        entry = Entry(number, found.line, flaws=flaws, volatile=bool(flaws))
        if plan.kind == "article":
            entry.article = self._builder.article(draft)
        yield
        if plan.plan.makes != "article":
            product = self._builder.product(draft)
            if entry.article and entry.article.record.texts == product.record.texts:
                # Checks and search words then take them once.
                product.record.texts = entry.article.record.texts
            entry.product = product if plan.kind == "product" or product.covered - _SHARED else None
        yield
        note_gtins(entry)
        if not (held or plan.existing or plan.last_fill(plan.number_target)):
            # It has no number, and neither a key nor a GTIN may become one.
            entry.intent = "amend"
        elif not any(texts.describes for _, texts in entry.texts):
            is_live = held.live if held else draft.is_known
            has_texts = any(
                fill.target.path[0] == "texts" for one in (found, *found.later) for fill in one.plan.fills
            )
            entry.intent = "amend" if is_live or not has_texts else "store"
            if entry.product and entry.article and "status_code" not in entry.product.covered:
                entry.product.hold("status_code")
        return entry

    def orphans(self, plans: list[CompiledPlan]) -> Iterator[Flaw]:
        """Rows of a keyed hierarchy that name no record of the file."""
        keys = {found.key for found in self._records if found.key} if self._children else set()
        for items in (items for plan in plans for items in plan.items if items.parent_key):
            assert items.sheet and items.parent_key
            children = self._children[id(items)]
            if rows := sorted(row for key, some in children.items() if key not in keys for row in some):
                problem = say(
                    "{place}: rows that name no record of this file, and are not read: {count}",
                    place=items.parent_key.place,
                    count=len(rows),
                )
                yield Flaw("unread", items.sheet.name, "", problem, items.sheet.lines[rows[0]])


def _children(plan: CompiledPlan, items: CompiledItems) -> dict[object, list[int]]:
    """The rows of the items' record set, by their parent's key or row."""
    assert plan.sheet and items.sheet
    children: dict[object, list[int]] = defaultdict(list)
    for index, line in enumerate(items.sheet.lines):
        if not items.parent_key:
            children[items.sheet.row_in(plan.sheet.name, index)].append(index)
            continue
        key, row, counted = None, (line, items.sheet.cells(index)), True
        with suppress(Failed):
            key = run(items.parent_key, row)
            counted = counts(items.steering, row)
        if counted:
            children[key].append(index)
    return children


def _as_rows(sheet: Sheet, rows: list[int]) -> list[Row]:
    return [(sheet.lines[row], sheet.cells(row)) for row in rows]


def _speaks_of_products(plan: CompiledPlan) -> bool:
    owners: list[Kind] = [LISTS[items.part.section].owner for items in plan.items]
    owners += [owner for fill in plan.fills if fill.name not in _SHARED for owner in fill.target.owners]
    return "product" in owners
