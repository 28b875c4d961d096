"""Tiny xChange files. By default an item costs 10, and both it and its product have a text."""

import json

USUAL = object()


def item(number, price="10", gtin=None, status=None, text=USUAL, **more):
    text = f"Article {number}" if text is USUAL else text
    details = {"ItemStatus": status, "ItemDescriptions": text and [{"MinimalItemDescription": text}]}
    return _given(
        {
            "ItemIdentification": _given({"SupplierItemNumber": number, "ItemGtin": gtin and [gtin]}),
            "ItemDetails": _given(details) or None,
            "Ordering": {"OrderUnit": "C62", "MinimumOrderQuantity": "1", "OrderStepSize": "1"},
            "Pricing": [{"PriceUnit": "C62", "PriceQuantity": "1", "GrossListPrice": price}],
        }
        | more
    )


def product(number, *items, maker="Maker", gtin=None, status=None, text="A product", **more):
    named = {"ManufacturerName": maker, "ManufacturerProductNumber": number, "ProductGtin": gtin and [gtin]}
    details = {"ProductStatus": status, "ProductDescriptions": text and [{"MinimalProductDescription": text}]}
    return _given(
        {
            "ProductIdentification": _given(named),
            "ProductDetails": _given(details) or None,
            "TradeItem": list(items) or None,
        }
        | more
    )


def document(*products, type="FULL", **header):
    return {
        "SchemaVersion": "2.0",
        "CatalogueId": "1",
        "CatalogueType": type,
        "CatalogueValidityStart": "2025-01-01",
        "Language": ["en-GB"],
        "CurrencyCode": "EUR",
        "Supplier": [{"SupplierName": "Acme", "Product": list(products)}],
    } | header


def full(*products, **header):
    return json.dumps(document(*products, **header), indent=1)


def change(*products, **header):
    return full(*products, type="CHANGE", **header)


def line_of(content, text):
    return content[: content.index(text)].count("\n") + 1


def _given(members):
    return {name: value for name, value in members.items() if value is not None}
