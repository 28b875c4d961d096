"""Tiny BMEcat files. Arguments are XML, so a test can spoil them."""

from stdnum import ean

USUAL = object()


def gtin(serial):
    """A valid one, of 14 digits."""
    digits = f"0200{serial:09}"
    return digits + ean.calc_check_digit(digits)


def gln(serial):
    return gtin(serial)[1:]


def element(name, content, **attributes):
    if content is None:
        return ""
    spelt = "".join(f' {key}="{value}"' for key, value in attributes.items() if value is not None)
    return f"<{name}{spelt}>{content}</{name}>"


def price(amount, type="net_list", start=None, end=None, scale=None):
    terms = element("PRICE_AMOUNT", amount) + element("LOWER_BOUND", scale)
    period = element("VALID_START_DATE", start) + element("VALID_END_DATE", end)
    return element("PRODUCT_PRICE_DETAILS", period + element("PRODUCT_PRICE", terms, price_type=type))


def features(values, code="EC000001", system="ETIM-10.0"):
    listed = "".join(
        element(
            "FEATURE",
            element("FNAME", name)
            + "".join(element("FVALUE", one) for one in (value if isinstance(value, list) else [value])),
        )
        for name, value in values.items()
    )
    head = element("REFERENCE_FEATURE_SYSTEM_NAME", system) + element("REFERENCE_FEATURE_GROUP_ID", code)
    return element("PRODUCT_FEATURES", head + listed)


def media(*sources):
    return element(
        "MIME_INFO", "".join(element("MIME", element("MIME_SOURCE", source)) for source in sources)
    )


def article(
    number,
    *more,
    text=USUAL,
    gtin=None,
    maker="Maker",
    part=USUAL,
    prices=USUAL,
    unit="C62",
    per=None,
    details="",
    mode=None,
):
    """By default it costs 10, and its product is `P-<number>`. `text` may be a dict by language."""
    text = f"Article {number}" if text is USUAL else text
    texts = text if isinstance(text, dict) else {None: text}
    described = [
        *(element("DESCRIPTION_SHORT", one, lang=language) for language, one in texts.items()),
        element("INTERNATIONAL_PID", gtin, type="gtin"),
        element("MANUFACTURER_PID", f"P-{number}" if part is USUAL else part),
        element("MANUFACTURER_NAME", maker),
        details,
    ]
    parts = [
        element("SUPPLIER_PID", number),
        element("PRODUCT_DETAILS", "".join(described)),
        element("PRODUCT_ORDER_DETAILS", element("ORDER_UNIT", unit) + element("PRICE_QUANTITY", per)),
        price("10") if prices is USUAL else prices,
        *more,
    ]
    return element("PRODUCT", "".join(parts), mode=mode)


def delete(number):
    return element("PRODUCT", element("SUPPLIER_PID", number), mode="delete")


def new_prices(number, prices):
    return element("PRODUCT", element("SUPPLIER_PID", number) + prices)


def product_only(number, *more, text="A product", part=USUAL):
    details = element("DESCRIPTION_SHORT", text) + element(
        "MANUFACTURER_PID", f"P-{number}" if part is USUAL else part
    )
    details += element("MANUFACTURER_NAME", "Maker")
    return element(
        "PRODUCT", element("SUPPLIER_PID", number) + element("PRODUCT_DETAILS", details) + "".join(more)
    )


def group_map(number, group, mode=None):
    return element(
        "PRODUCT_TO_CATALOGGROUP_MAP",
        element("PROD_ID", number) + element("CATALOG_GROUP_ID", group),
        mode=mode,
    )


def group_tree(names):
    groups = (element("GROUP_ID", code) + element("GROUP_NAME", name) for code, name in names.items())
    return element("CATALOG_GROUP_SYSTEM", "".join(element("CATALOG_STRUCTURE", group) for group in groups))


def catalogue(*records, transaction="T_NEW_CATALOG", languages=("eng",), currency="EUR", gln=None):
    """The first record is on line 5, and each has a line of its own."""
    defaults = "".join(element("LANGUAGE", language) for language in languages) + element(
        "CURRENCY", currency
    )
    header = element("CATALOG", defaults) + element("SUPPLIER", element("SUPPLIER_ID", gln, type="gln"))
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<BMECAT version="2005" xmlns="http://www.bmecat.org/bmecat/2005">',
        element("HEADER", header),
        f"<{transaction}>",
        *records,
        f"</{transaction}>",
        "</BMECAT>",
    ]
    return "\n".join(lines)


def update(*records, **header):
    return catalogue(*records, transaction="T_UPDATE_PRODUCTS", **header)


def price_update(*records, **header):
    return catalogue(*records, transaction="T_UPDATE_PRICES", **header)


def product_data(*records, **header):
    return catalogue(*records, transaction="T_NEW_PRODUCTDATA", **header)
