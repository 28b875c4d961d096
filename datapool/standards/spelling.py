"""What both standards spell alike, and how a record's `extra` returns to its place."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any, NamedTuple

from datapool.records.model import ETIM, Classification, Model, is_etim
from datapool.standards.shapes import Group, Misfit, Node, Note, exactly, left_out, no_place


class Market(NamedTuple):
    """Where a price holds."""

    currency: str | None
    territories: tuple[str, ...]


def without_place(model: Model, fields: Iterable[str], within: str = "") -> list[Note]:
    """For those of the fields that have a value."""
    return [no_place(within + field, value) for field in fields if (value := getattr(model, field))]


def lost_of_features(system: str, classification: Classification, fields: Iterable[str]) -> Iterator[Note]:
    """One note for each field. A feature goes by one label: in ETIM its code, and elsewhere its name."""
    within, features = f"classifications.{system}.", classification.features
    yield from without_place(classification, ("name",), within)
    lost = {field: [getattr(one, field) for one in features] for field in fields}
    if is_etim(system):
        lost["name"] = [one.name for one in features]
    else:
        lost["code"] = [one.code for one in features]
    for field, given in lost.items():
        if any(given):
            yield no_place(f"{within}features.{field}", list(filter(None, given)))


def restore_extra(shape: Group, tree: Node, extra: dict[str, Any]) -> Iterator[Note]:
    """Each value returns to the path that it was delivered under, if it is valid there as it is."""
    for path, value in extra.items():
        try:
            _put(shape, tree, path.split("/"), value)
        except Misfit as misfit:
            yield left_out(f"extra.{path}", value, misfit)


def _put(shape: Any, tree: Node, path: list[str], value: Any) -> None:
    name, *rest = path
    if not isinstance(shape, Group) or name not in shape.members or (name in tree and not rest):
        raise Misfit("has no place of its own in this file")
    if rest:
        _put(shape.members[name], inner := tree.get(name, {}), rest, value)
        tree[name] = inner
    else:
        tree[name] = exactly(shape.members[name])(value, [])


def system_name(system: str, classification: Classification) -> str:
    """As a file has it, so without the number that tells two classes of one system apart."""
    if is_etim(system):
        release = classification.release
        return release if release == "DYNAMIC" else f"{ETIM}-{release}" if release else ETIM
    name, _, place = system.rpartition(" (")
    return name if name and place.removesuffix(")").isdecimal() else system


def spelt_day(day: date | None) -> str | None:
    return day.isoformat() if day else None


def spelt_gtin(gtin: str | None) -> str | None:
    """As it is printed under the bar code, which seldom has 14 digits."""
    return gtin.removeprefix("0") if gtin and len(gtin) == 14 else gtin
