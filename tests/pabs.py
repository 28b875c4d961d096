"""Tiny PAB 2.0 archives. Rows are placed by position, so that they do not lean on the reader's layouts."""

import io
from zipfile import ZipFile

from tests.catalogues import gln

MAKER = gln(7)


def row(width, cells):
    """`cells` are by their first column, counted from 1."""
    text = ""
    for start, value in sorted(cells.items()):
        text = text.ljust(start - 1) + (value or "")
    return text.ljust(width) + "\r\n"


def product(number, code="1", text="Buis", gtin=None, maker=MAKER, more=None):
    return row(846, {1: code, 2: number, 22: maker, 35: gtin, 57: text} | (more or {}))


def feature(number, code, more):
    return row(182, {1: number, 21: MAKER, 34: code} | more)


def article(number, part=None, code="1", price="10.00", text="Buis", gtin=None, product_gtin=None, more=None):
    named = {1: code, 2: number, 35: gtin, 153: part and MAKER, 166: part, 186: product_gtin, 268: text}
    return row(623, named | {423: "PCE", 560: price, 576: "1", 586: "PCE", 621: "EUR"} | (more or {}))


def further_price(number, start, price, code="1"):
    return row(128, {1: code, 2: number, 35: start, 43: price, 75: "1", 85: "PCE", 88: "EUR"})


def products(*rows, code="5"):
    return {"HProduct.txt": row(68, {1: "002", 4: code}), "Product.txt": "".join(rows)}


def articles(*rows, code="5", supplier=None):
    return {"HArtLev.txt": row(74, {1: "002", 32: code, 36: supplier}), "ArtLev.txt": "".join(rows)}


def archive(*messages):
    content = io.BytesIO()
    with ZipFile(content, "w") as packed:
        for message in messages:
            for name, text in message.items():
                packed.writestr(name, text.encode("cp1252") if isinstance(text, str) else text)
    return content.getvalue()
