"""Sample products as an archive with both messages of PAB 2.0, as far as that can say them."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from datapool.formats.pab import layouts
from datapool.formats.pab.layouts import ENCODING, Layout
from datapool.samples.companies import Company
from datapool.samples.generator import SampleProduct
from datapool.samples.records import ISSUED
from datapool.standards.codes import NO_VALUE

_DAY = f"{ISSUED:%Y%m%d}"


def row(layout: Layout, cells: Mapping[str, object]) -> bytes:
    """A value is cut off at its column's end."""
    widths = {name: column.stop - column.start for name, column in layout.columns.items()}
    text = "".join(str(cells.get(name) or "").ljust(width)[:width] for name, width in widths.items())
    return f"{text}\r\n".encode(ENCODING, "replace")


def write_pab(path: Path, company: Company, products: Iterable[SampleProduct]) -> None:
    with TemporaryDirectory() as scratch, ZipFile(path, "w", ZIP_DEFLATED) as archive:
        with ExitStack() as stack:
            files = {one: stack.enter_context(Path(scratch, one.name).open("wb")) for one in layouts.LAYOUTS}
            for layout, cells in _rows(company, products):
                files[layout].write(row(layout, cells))
        for layout in layouts.LAYOUTS:
            archive.write(Path(scratch, layout.name), layout.name)


def _rows(
    company: Company, products: Iterable[SampleProduct]
) -> Iterator[tuple[Layout, Mapping[str, object]]]:
    yield layouts.PRODUCT_HEADER, {"Bericht versie": "002", "Mutatiecode": "5"}
    yield (
        layouts.ARTICLE_HEADER,
        {"Bericht versie": "002", "Mutatiecode": "5", "GLN leverancier": company.gln},
    )
    for maker in company.makers:
        yield layouts.PARTIES, {"GLN": company.maker_gln(maker), "name": maker.name}
    for product in products:
        named = {
            "Productcode fabrikant": product.maker_number,
            "GLN fabrikant": company.maker_gln(product.maker),
        }
        yield layouts.PRODUCTS, named | _product(product)
        for code, value in product.features.items():
            yield layouts.FEATURES, named | {"feature": code[2:]} | _value(value)
        yield layouts.ARTICLES, named | {"GLN leverancier": company.gln} | _article(product)


def _product(product: SampleProduct) -> dict[str, str]:
    return {
        "Mutatiecode": "1",
        "GTIN product": product.gtin,
        "Productomschrijving": product.texts["dut"].short if product.texts else "",
        "Netto gewicht": product.kilograms,
        "Eenheid gewicht": "KGM",
        "Fabrikaat": product.maker.brand,
        "Productserie": product.series,
        "Code productgroep": product.family.etim_class[-4:],
        "Volgnummer productklasse": "1",
    }


def _value(value: str) -> dict[str, str]:
    if value in NO_VALUE:
        return {"reason": value}
    if value in ("true", "false"):
        return {"logical": "YES" if value == "true" else "NO"}
    lower, _, upper = value.partition("..")
    if upper:
        return {"from": lower, "to": upper}
    return {"value": value[2:]} if value.startswith("EV") else {"number": value}


def _article(product: SampleProduct) -> dict[str, str]:
    return {
        "Mutatiecode": "1",
        "Artikelcode leverancier": product.number,
        "GTIN": product.gtin,
        "Code bestelbaarheid": "YES",
        "Code verwerkbaar": "YES",
        "Aantal gebruikseenheden": "1",
        "Gebruikseenheid": "PCE",
        "Artikelomschrijving": product.texts["dut"].short if product.texts else "",
        "Eenheid afname": "PCE",
        "Minimum afname": "1",
        "Stapgrootte afname": "1",
        "Levertijd": str(product.delivery_days),
        "Eenheid levertijd": "DAY",
        "Ingangsdatum prijsinformatie": _DAY,
        "BTW-percentage": "21",
        "Kortingsgroep": product.family.code,
        "Bruto prijs": product.price,
        "Netto prijs": product.net_price or "",
        "Aantal prijsbasis": "1",
        "Prijseenheid": "PCE",
        "Valutacode": "EUR",
    }
