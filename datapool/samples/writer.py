"""Sample products as an ETIM BMEcat 5.0 file."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from xml.sax.saxutils import escape

from datapool.samples.companies import Company
from datapool.samples.families import Bilingual, families
from datapool.samples.generator import SampleProduct

# A day in the past, so that a seed always gives the same bytes and its prices are valid today.
ISSUED = "2025-01-01"
NO_VALUE = ("NA", "MV", "UN")
MEDIA = {"MD01": ".jpg", "MD23": "-back.jpg", "MD12": "-drawing.png", "MD22": ".pdf", "MD21": "-fitting.pdf"}
_TRADES = {
    "electrical": ("Electrical", "Elektrotechniek"),
    "plumbing": ("Plumbing", "Sanitair"),
    "heating": ("Heating and ventilation", "Verwarming en ventilatie"),
}


def write_catalogue(
    path: Path,
    company: Company,
    products: Iterable[SampleProduct],
    categories: bool = False,
    release: str = "10.0",
) -> None:
    """Write a complete catalogue. BMEcat 2005 allows `categories`, but ETIM's own XSD does not."""
    with (
        path.open("w", encoding="utf-8", newline="\n") as file,
        tempfile.TemporaryFile("w+", encoding="utf-8") as group_maps,
    ):
        file.write(_header(company))
        if categories:
            file.write(f"<CATALOG_GROUP_SYSTEM>\n{''.join(_groups(company))}</CATALOG_GROUP_SYSTEM>\n")
        for product in products:
            file.write(_product(product, release))
            if categories:
                group_maps.write(_group_map(product))
        group_maps.seek(0)
        shutil.copyfileobj(group_maps, file)
        file.write("</T_NEW_CATALOG>\n</BMECAT>\n")


def _header(company: Company) -> str:
    return f"""\
<?xml version="1.0" encoding="UTF-8"?>
<BMECAT version="2005" xmlns="https://www.etim-international.com/bmecat/50">
<HEADER>
<GENERATOR_INFO>datapool sample data</GENERATOR_INFO>
<CATALOG>
<LANGUAGE default="true">eng</LANGUAGE><LANGUAGE>dut</LANGUAGE>
<CATALOG_ID>{escape(company.code)}</CATALOG_ID><CATALOG_VERSION>1.0</CATALOG_VERSION>
<CATALOG_NAME>{escape(company.name)} catalogue</CATALOG_NAME>
<DATETIME type="generation_date"><DATE>{ISSUED}</DATE></DATETIME>
<TERRITORY>NL</TERRITORY><CURRENCY>EUR</CURRENCY>
</CATALOG>
<BUYER><BUYER_NAME>Data pool</BUYER_NAME></BUYER>
<SUPPLIER>
<SUPPLIER_ID type="gln">{company.gln}</SUPPLIER_ID><SUPPLIER_NAME>{escape(company.name)}</SUPPLIER_NAME>
</SUPPLIER>
<USER_DEFINED_EXTENSIONS><UDX.EDXF.VERSION>5.0</UDX.EDXF.VERSION></USER_DEFINED_EXTENSIONS>
</HEADER>
<T_NEW_CATALOG>
"""


def _groups(company: Company) -> Iterator[str]:
    yield _group("root", "1", ("Range", "Assortiment"), parent="0")
    for trade in dict.fromkeys(maker.trade for maker in company.makers):
        yield _group("node", trade, _TRADES[trade], parent="1")
        for family in families(trade):
            yield _group("leaf", family.code, family.name, parent=trade)


def _group(kind: str, code: str, name: Bilingual, parent: str) -> str:
    return (
        f'<CATALOG_STRUCTURE type="{kind}"><GROUP_ID>{code}</GROUP_ID>'
        f"{_in_language('GROUP_NAME', 'eng', name[0])}{_in_language('GROUP_NAME', 'dut', name[1])}"
        f"<PARENT_ID>{parent}</PARENT_ID></CATALOG_STRUCTURE>\n"
    )


def _group_map(product: SampleProduct) -> str:
    return (
        f"<PRODUCT_TO_CATALOGGROUP_MAP><PROD_ID>{escape(product.number)}</PROD_ID>"
        f"<CATALOG_GROUP_ID>{product.family.code}</CATALOG_GROUP_ID></PRODUCT_TO_CATALOGGROUP_MAP>\n"
    )


def _product(product: SampleProduct, release: str) -> str:
    return f"""\
<PRODUCT mode="new">
<SUPPLIER_PID>{escape(product.number)}</SUPPLIER_PID>
<PRODUCT_DETAILS>
{"".join(_details(product))}</PRODUCT_DETAILS>
<PRODUCT_FEATURES>
<REFERENCE_FEATURE_SYSTEM_NAME>ETIM-{release}</REFERENCE_FEATURE_SYSTEM_NAME>
<REFERENCE_FEATURE_GROUP_ID>{product.family.etim_class}</REFERENCE_FEATURE_GROUP_ID>
{"".join(map(_feature, product.features, product.features.values()))}</PRODUCT_FEATURES>
<PRODUCT_ORDER_DETAILS>
<ORDER_UNIT>C62</ORDER_UNIT><CONTENT_UNIT>C62</CONTENT_UNIT><NO_CU_PER_OU>1</NO_CU_PER_OU>
<PRICE_QUANTITY>1</PRICE_QUANTITY><QUANTITY_MIN>1</QUANTITY_MIN><QUANTITY_INTERVAL>1</QUANTITY_INTERVAL>
</PRODUCT_ORDER_DETAILS>
<PRODUCT_PRICE_DETAILS>
<DATETIME type="valid_start_date"><DATE>{ISSUED}</DATE></DATETIME>
{"".join(_prices(product))}</PRODUCT_PRICE_DETAILS>
<USER_DEFINED_EXTENSIONS>
{_extensions(product)}</USER_DEFINED_EXTENSIONS>
{"".join(map(_reference, product.similar_numbers))}<PRODUCT_LOGISTIC_DETAILS>
<CUSTOMS_TARIFF_NUMBER><CUSTOMS_NUMBER>{product.family.customs_number}</CUSTOMS_NUMBER></CUSTOMS_TARIFF_NUMBER>
<COUNTRY_OF_ORIGIN>{product.maker.country}</COUNTRY_OF_ORIGIN>
</PRODUCT_LOGISTIC_DETAILS>
</PRODUCT>
"""


def _in_language(tag: str, language: str, text: str) -> str:
    return f'<{tag} lang="{language}">{escape(text)}</{tag}>\n'


def _details(product: SampleProduct) -> Iterator[str]:
    texts = product.texts.items()
    yield from (_in_language("DESCRIPTION_SHORT", language, text.short) for language, text in texts)
    yield from (_in_language("DESCRIPTION_LONG", language, text.long) for language, text in texts)
    yield f"""\
<INTERNATIONAL_PID type="gtin">{escape(product.gtin)}</INTERNATIONAL_PID>
<MANUFACTURER_PID>{escape(product.maker_number)}</MANUFACTURER_PID>
<MANUFACTURER_NAME>{escape(product.maker.name)}</MANUFACTURER_NAME>
<DELIVERY_TIME>{product.delivery_days}</DELIVERY_TIME>
"""
    yield from (_in_language("KEYWORD", language, word) for language, text in texts for word in text.keywords)


@cache
def _feature(code: str, value: str) -> str:
    if value in NO_VALUE:
        values = f"<FVALUE>-</FVALUE><FVALUE_DETAILS>{value}</FVALUE_DETAILS>"
    else:
        values = "".join(f"<FVALUE>{escape(bound)}</FVALUE>" for bound in value.split(".."))
    return f"<FEATURE><FNAME>{code}</FNAME>{values}</FEATURE>\n"


def _prices(product: SampleProduct) -> Iterator[str]:
    for price_type, amount, lower_bound in (
        ("net_list", product.price, 1),
        ("net_list", product.box_price, product.family.per_box),
        ("net_customer", product.net_price, 1),
    ):
        if amount:
            yield (
                f'<PRODUCT_PRICE price_type="{price_type}"><PRICE_AMOUNT>{escape(amount)}</PRICE_AMOUNT>'
                f"<TAX>0.21</TAX><LOWER_BOUND>{lower_bound}</LOWER_BOUND></PRODUCT_PRICE>\n"
            )


def _extensions(product: SampleProduct) -> str:
    media = "".join(
        f"<UDX.EDXF.MIME><UDX.EDXF.MIME_SOURCE>{escape(product.maker_number)}{ending}</UDX.EDXF.MIME_SOURCE>"
        f"<UDX.EDXF.MIME_CODE>{code}</UDX.EDXF.MIME_CODE></UDX.EDXF.MIME>\n"
        for code, ending in MEDIA.items()
    )
    return f"""\
<UDX.EDXF.MIME_INFO>
{media}</UDX.EDXF.MIME_INFO>
<UDX.EDXF.BRAND_NAME>{escape(product.maker.brand)}</UDX.EDXF.BRAND_NAME>
<UDX.EDXF.DISCOUNT_GROUP>
<UDX.EDXF.DISCOUNT_GROUP_SUPPLIER>{product.family.code}</UDX.EDXF.DISCOUNT_GROUP_SUPPLIER>
</UDX.EDXF.DISCOUNT_GROUP>
<UDX.EDXF.PRODUCT_SERIES>{escape(product.series)}</UDX.EDXF.PRODUCT_SERIES>
<UDX.EDXF.PACKING_UNITS><UDX.EDXF.PACKING_UNIT>
<UDX.EDXF.QUANTITY_MIN>{product.family.per_box}</UDX.EDXF.QUANTITY_MIN>
<UDX.EDXF.PACKING_UNIT_CODE>CT</UDX.EDXF.PACKING_UNIT_CODE>
<UDX.EDXF.GTIN>{escape(product.box_gtin)}</UDX.EDXF.GTIN>
</UDX.EDXF.PACKING_UNIT></UDX.EDXF.PACKING_UNITS>
<UDX.EDXF.PRODUCT_LOGISTIC_DETAILS>
<UDX.EDXF.NETWEIGHT>{escape(product.kilograms)}</UDX.EDXF.NETWEIGHT>
</UDX.EDXF.PRODUCT_LOGISTIC_DETAILS>
<UDX.EDXF.ROHS_INDICATOR>true</UDX.EDXF.ROHS_INDICATOR>
<UDX.EDXF.CE_MARKING>true</UDX.EDXF.CE_MARKING>
"""


def _reference(number: str) -> str:
    return (
        f'<PRODUCT_REFERENCE type="similar"><PROD_ID_TO>{escape(number)}</PROD_ID_TO></PRODUCT_REFERENCE>\n'
    )
