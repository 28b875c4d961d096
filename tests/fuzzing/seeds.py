"""Sound files for each target to start from, made by the samples' and the tests' own writers."""

import csv
import gzip
import io
import json
import re
import zipfile
from pathlib import Path

import py7zr
from msgspec import to_builtins

from datapool import samples
from datapool.scripts import FUNCTIONS
from tests import catalogues as bmecat
from tests import parcels, xchanges
from tests.formats.reading import only_entry
from tests.fuzzing.targets import NEXT_FILE

COMPANY = samples.COMPANIES[0]
DOCS = Path(__file__).parents[2] / "docs"


def seeds(scratch):
    """By target."""

    def written(write, count, *options):
        write(scratch / "seed", COMPANY, samples.products(COMPANY, count, seed=1), *options)
        return (scratch / "seed").read_bytes()

    catalogues = [written(samples.write_catalogue, 1, True), *_bmecat()]
    xchange = [written(samples.write_xchange, 2), *_xchange()]
    with zipfile.ZipFile(io.BytesIO(written(samples.write_pab, 2))) as packed:
        pab = [name.encode() + b"\n" + packed.read(name) for name in packed.namelist()]
    found = {
        "bmecat": catalogues,
        "cutter": catalogues,
        "xchange": xchange,
        "scanner": xchange,
        "pab": [NEXT_FILE.join(pab)],
        "records": _records(written(samples.write_catalogue, 1)),
        "parameters": _parameters(),
        "archives": _archives(),
        "tables": _tables(),
        "scripts": _scripts(),
    }
    return {
        name: [one if isinstance(one, bytes) else one.encode() for one in some]
        for name, some in found.items()
    }


def _bmecat():
    features = bmecat.features({"EF000001": ["1", "2"], "EF000002": "true"})
    full = bmecat.article("A", features, bmecat.media("a.png"), gtin=bmecat.gtin(1), per="10")
    plain = bmecat.catalogue(
        full, bmecat.article("B", prices=bmecat.price("1.5", start="2027-01-01", scale="5"))
    )
    doctype = "<!DOCTYPE BMECAT [<!-- ]> --><!ENTITY word 'é'>]><BMECAT "
    return [
        plain,
        plain.replace("PRODUCT", "ARTICLE")
        .replace("_PID", "_AID")
        .replace('version="2005"', 'version="1.2"'),
        re.sub("<(/?)(?=[A-Z])", r"<\1b:", plain).replace("xmlns", "xmlns:b"),
        plain.replace("<BMECAT ", doctype).replace("Maker", "&word;<![CDATA[</PRODUCT>]]><?note ?>"),
        plain.replace("UTF-8", "UTF-16").encode("utf-16"),
        bmecat.update(bmecat.delete("A"), "<!-- <PRODUCT> -->", bmecat.group_map("B", "1")),
        bmecat.price_update(bmecat.new_prices("A", bmecat.price("2"))),
        bmecat.product_data(bmecat.product_only("A", features)),
    ]


def _xchange():
    products = [xchanges.product(number, xchanges.item(number, gtin=bmecat.gtin(1))) for number in "ABC"]
    return [xchanges.full(*products), xchanges.change(products[0], SchemaVersion="1.1")]


def _records(catalogue):
    article, product = (to_builtins(one.record) for one in only_entry(catalogue).partials)
    article["product"] = {"number": product["number"], "manufacturer": product["manufacturer"]}
    return [json.dumps({"items": items}, indent=1) for items in ([article], [product], [article, product])]


def _parameters():
    shown = re.search("```xml\n(.*?)```", (DOCS / "parameters.md").read_text(), re.DOTALL)[1]
    return [shown, parcels.parameters(**parcels.overrule("Update"), **parcels.checks({"7000160": "106"}))]


def _archives():
    members = {
        "data.xml": bmecat.catalogue(bmecat.article("A", bmecat.media("é.png"))),
        "pictures/é.png": parcels.picture("red", (2, 2)),
    }
    open_header = io.BytesIO()
    with py7zr.SevenZipFile(open_header, "w", filters=[{"id": py7zr.FILTER_COPY}]) as archive:
        archive.set_encoded_header_mode(False)
        for name, content in members.items():
            archive.writestr(content, name)
    return [
        parcels.packed(members),
        parcels.packed(members, zipfile.ZIP_STORED),
        parcels.tarred(members, "w").rstrip(b"\0").ljust(5120, b"\0"),
        parcels.tarred(members),
        parcels.seven_zipped(members),
        open_header.getvalue(),
        gzip.compress(members["data.xml"].encode(), mtime=0),
    ]


def _tables():
    rows = [
        {
            "SKU": one.number,
            "Name": one.texts["eng"].short,
            "EAN": one.gtin,
            "Unit": "PCE",
            "Price": one.price,
        }
        | {"Valid_from": "31-01-2027", "Image": "a.png", "Weight_kg": "1,5", "Category": "Taps > Brass"}
        for one in samples.products(COMPANY, 3, seed=1)
    ]
    delimited = io.StringIO()
    csv.writer(delimited, delimiter=";").writerows([rows[0], *(row.values() for row in rows)])
    scales = [{"Quantity": "1", "Price": "2.50"}, {"Quantity": "10", "Price": "2"}]

    def elements(name, objects, more=""):
        return "\n".join(
            bmecat.element(name, "".join(bmecat.element(*pair) for pair in one.items()) + more, id="1")
            for one in objects
        )

    return [
        delimited.getvalue(),
        "Price list\n\n" + delimited.getvalue().replace(";", "\t"),
        delimited.getvalue().encode("utf-16"),
        bmecat.element("List", elements("Item", rows, elements("Prices", scales))),
        json.dumps({"currency": "EUR", "items": [row | {"prices": scales} for row in rows]}, indent=1),
        "\n".join(map(json.dumps, rows)),
    ]


def _scripts():
    values = {
        "text": "name",
        "date": "start",
        "list": "keywords",
        "pattern": '"DD-MM-YYYY"',
        "number": "price",
    }
    calls = [
        re.sub(r"(?<=[( ])\w+(?=[,)])", lambda word: values.get(word[0], "2"), one.usage.replace(", …", ""))
        for one in FUNCTIONS.values()
    ]
    return [
        *calls,
        "{name} - {round(price * 1.21, 2)} {{{code}}}",
        '"dear" if price > 10 and not nothing or code in ["1", 2] else start + 7 // 2 % 3 ** -1',
    ]
