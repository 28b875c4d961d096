"""A small classification model for the sample products, in the layout of an ETIM CSV release."""

import io
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec

from datapool.reference.etim import LIST, LOGICAL, NUMBER, RANGE
from datapool.reference.etim_csv import TABLES
from datapool.samples.companies import COMPANIES
from datapool.samples.families import Family, families, variants

# No real release has this number, so no real catalogue is judged by so small a model.
MODEL_RELEASE = "0.1"


def model_zip() -> bytes:
    """Each family is a class, and allows the values that its products can have."""
    words = msgspec.toml.decode(files(__package__).joinpath("model.toml").read_bytes())
    # A feature is its name, and after a comma its unit.
    features = {code: text.partition(", ")[::2] for code, text in words["features"].items()}
    trades = dict.fromkeys(maker.trade for company in COMPANIES for maker in company.makers)
    classes = [family for trade in trades for family in families(trade)]
    links: list[Sequence[str]] = []
    allowed: list[Sequence[str]] = []
    for family in classes:
        for code, values in _possible_values(family).items():
            link = str(len(links) + 1)
            links.append((link, link, family.etim_class, code, _type_of(values), features[code][1]))
            allowed += [(link, value) for value in sorted(values) if value.startswith("EV")]
    return release_zip(
        {
            "ETIMARTCLASS": [(family.etim_class, family.name[0]) for family in classes],
            "ETIMFEATURE": [(code, name) for code, (name, _) in features.items()],
            "ETIMVALUE": words["values"].items(),
            "ETIMUNIT": sorted({(unit, unit) for _, unit in features.values() if unit}),
            "ETIMARTCLASSFEATUREMAP": links,
            "ETIMARTCLASSFEATUREVALUEMAP": allowed,
        }
    )


def release_zip(tables: Mapping[str, Iterable[Sequence[str]]]) -> bytes:
    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for table, rows in tables.items():
            text = "".join(";".join(row) + "\r\n" for row in (TABLES[table], *rows))
            archive.writestr(f"{table}.csv", text.encode("utf-16-le"))
    return packed.getvalue()


def _possible_values(family: Family) -> dict[str, set[str]]:
    possible: dict[str, set[str]] = {}
    for variant in variants(family):
        for code, values in variant.possible_values.items():
            possible.setdefault(code, set()).update(values)
    return possible


def _type_of(values: set[str]) -> str:
    if any(value.startswith("EV") for value in values):
        return LIST
    if values & {"true", "false"}:
        return LOGICAL
    return RANGE if any(".." in value for value in values) else NUMBER
