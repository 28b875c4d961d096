"""Opening an upload as its channel reads it."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from datapool.errors import UnreadableFile
from datapool.formats import open_delivery
from datapool.formats.archives.member import Member, listed
from datapool.formats.delivery import Delivery, ProvisionType
from datapool.formats.parameters import Parameters
from datapool.formats.recognition import Data, Opened
from datapool.formats.tables import find_layout, format_of
from datapool.formats.unpack import is_parameters, unpack
from datapool.phrases import say
from datapool.plans.deliveries import Planning, planned
from datapool.plans.model import TransferPlan
from datapool.plans.overlay import overlaid
from datapool.plans.template import template_plan
from datapool.plans.template_columns import ABOUT_THE_ROW
from datapool.plans.template_gaps import Gaps
from datapool.scratch import scratch_folder
from datapool.scripts import World, as_text
from datapool.settings import Settings
from datapool.standards.own_exports import sparing_master

_SHEETS = re.compile(r"\.(csv|tsv|xlsx|xlsm|xls|ods)$", re.IGNORECASE)
_NESTED = re.compile(r"\.(xml|json)$", re.IGNORECASE)
_TEXT = re.compile(r"\.txt$", re.IGNORECASE)
# Each is read to see whether it is one. More of them are somebody's documents.
MAX_POSSIBLE_TEMPLATES = 5


@contextmanager
def open_upload(
    upload: Path,
    settings: Settings,
    planning: Planning,
    overruled: ProvisionType | None = None,
    note: Callable[[Parameters], None] = lambda _: None,
) -> Iterator[Delivery]:
    transfer_plan = planning.transfer_plan
    if transfer_plan and transfer_plan.layout:
        own = _OwnFile(partial(_open, transfer_plan, planning), transfer_plan.layout.format)
        with open_delivery(upload, settings, overruled, note, [own]) as delivery:
            yield delivery
        return
    with open_delivery(
        upload, settings, overruled, note, otherwise=_Template(planning, settings)
    ) as delivery:
        if delivery.exported:
            delivery = sparing_master(delivery, partial(_product_number, planning.world))
        yield (
            overlaid(delivery, transfer_plan, planning) if transfer_plan and transfer_plan.plans else delivery
        )


def _product_number(world: World, number: str) -> str:
    return as_text(world.field("article", number, "manufacturer_number")) or number


@contextmanager
def sample_table(upload: Path, settings: Settings) -> Iterator[Path]:
    """The table itself, also if it comes in an archive."""
    with scratch_folder() as scratch:
        data = unpack(upload, scratch, settings, [_OwnFile(_never_opened)], None).data
        if not data:
            raise UnreadableFile(say("The archive holds no table: no CSV, XLSX, XLS, ODS, XML or JSON file."))
        yield data[0].members[0].path


def _open(
    transfer_plan: TransferPlan,
    planning: Planning,
    path: Path,
    _: Path,
    overruled: ProvisionType | None,
    settings: Settings,
) -> Opened:
    return nullcontext(planned(path, transfer_plan, planning, overruled, settings))


def _never_opened(*_: object) -> Opened:
    raise TypeError("A sample has no plan.")


def _at_most_one(found: list[Data]) -> list[Data]:
    if found[1:]:
        files = listed([data.members[0] for data in found])
        raise UnreadableFile(
            say("The archive holds several tables ({files}). Send one at a time.", files=files)
        )
    return found


@dataclass
class _OwnFile:
    """A custom channel's file: the upload itself, or the archive's one table."""

    open: Callable[..., Opened]
    format: str | None = None

    def find(self, members: list[Member]) -> list[Data]:
        families = (
            [_NESTED]
            if self.format in ("xml", "json")
            else [_SHEETS, _TEXT, _NESTED][: 2 if self.format else 3]
        )
        candidates = [one for one in members if not is_parameters(one) or not one.name]
        named = (
            [one for one in candidates if not one.name or family.search(one.name)] for family in families
        )
        found = next(filter(None, named), [])
        found = [one for one in found if one.name.lower().endswith(f".{self.format}")] or found
        return _at_most_one([Data([one], partial(self.open, one.path)) for one in found])


@dataclass
class _Template:
    """A sheet whose headers are technical names is its own plan."""

    planning: Planning
    settings: Settings

    def find(self, members: list[Member]) -> list[Data]:
        sheets = [one for one in members if not one.name or _SHEETS.search(one.name)]
        found = []
        for one in sheets if len(sheets) <= MAX_POSSIBLE_TEMPLATES else ():
            with suppress(UnreadableFile):
                layout = format_of(one.path) not in (None, "xml", "json") and find_layout(
                    one.path, self.settings
                )
                if transfer_plan := layout and template_plan(layout, self.planning.world.attributes):
                    found.append(Data([one], partial(self._open, transfer_plan, one.path)))
        return _at_most_one(found)

    def _open(
        self,
        transfer_plan: TransferPlan,
        path: Path,
        _: Path,
        overruled: ProvisionType | None,
        settings: Settings,
    ) -> Opened:
        delivery = planned(
            path, transfer_plan, replace(self.planning, informative=ABOUT_THE_ROW), overruled, settings
        )
        # Its layout is its own, so there is none to differ from.
        flaws = [flaw for flaw in delivery.flaws if flaw.kind != "schema"]
        return nullcontext(
            replace(delivery, flaws=flaws, complete=Gaps(transfer_plan, self.planning.world.today).fill)
        )
