"""A tiny ETIM release, and a tiny XSD that the files of `tests.catalogues` follow."""

import io

from datapool.reference import adding
from datapool.samples.model import release_zip

NAMESPACE = "http://www.bmecat.org/bmecat/2005"
LAMP, PIPE = "EC000001", "EC000002"
COLOUR, POWER, DIMMABLE, VOLTAGE, BORE = (f"EF00000{number}" for number in range(1, 6))
RED, BLUE, GREEN = (f"EV00000{number}" for number in range(1, 4))


def release(lamp="Lamp", **tables):
    usual = {
        "ETIMARTCLASS": [(LAMP, lamp), (PIPE, '10"-pipe')],
        "ETIMFEATURE": [
            (COLOUR, "Colour"),
            (POWER, "Power"),
            (DIMMABLE, "Dimmable"),
            (VOLTAGE, "Voltage"),
            (BORE, "Bore"),
        ],
        "ETIMVALUE": [(RED, "Red"), (BLUE, "Blue"), (GREEN, "Green")],
        "ETIMUNIT": [("EU1", "W"), ("EU2", "V")],
        "ETIMARTCLASSFEATUREMAP": [
            ("10", "1", LAMP, COLOUR, "A", ""),
            ("2", "2", LAMP, POWER, "N", "EU1"),
            ("11", "3", LAMP, DIMMABLE, "L", ""),
            ("12", "4", LAMP, VOLTAGE, "R", "EU2"),
            ("1", "5", PIPE, BORE, "N", ""),
        ],
        "ETIMARTCLASSFEATUREVALUEMAP": [("1", RED), ("1", BLUE)],
    }
    return release_zip({name: rows for name, rows in (usual | tables).items() if rows is not None})


def _holding(name, *children, occurs="", attributes=""):
    content = f"<xs:sequence>{''.join(children)}</xs:sequence>{attributes}"
    return f'<xs:element name="{name}" {occurs}><xs:complexType>{content}</xs:complexType></xs:element>'


def _text(name, type="xs:string", occurs=""):
    return f'<xs:element name="{name}" type="{type}" {occurs}/>'


def xsd(namespace=NAMESPACE, first=""):
    optional, repeated = 'minOccurs="0"', 'minOccurs="0" maxOccurs="unbounded"'
    price_type = '<xs:attribute name="price_type" type="priceType" use="required"/>'
    record = _holding(
        "PRODUCT",
        _text("SUPPLIER_PID"),
        _holding(
            "PRODUCT_DETAILS",
            _text("DESCRIPTION_SHORT", "short"),
            _text("MANUFACTURER_PID"),
            _text("MANUFACTURER_NAME"),
        ),
        _holding("PRODUCT_ORDER_DETAILS", _text("ORDER_UNIT")),
        _holding(
            "PRODUCT_PRICE_DETAILS",
            _holding("PRODUCT_PRICE", _text("PRICE_AMOUNT", "dtNUMBER"), attributes=price_type),
            occurs=repeated,
        ),
        _holding(
            "PRODUCT_FEATURES",
            _text("REFERENCE_FEATURE_SYSTEM_NAME"),
            _text("REFERENCE_FEATURE_GROUP_ID"),
            f'<xs:element ref="FEATURE" {repeated}/>',
            occurs=optional,
        ),
        _text("USER_DEFINED_EXTENSIONS", "udxPRODUCT", optional),
        occurs=repeated,
    )
    header = _holding(
        "HEADER", _holding("CATALOG", _text("LANGUAGE"), _text("CURRENCY")), _holding("SUPPLIER")
    )
    version = '<xs:attribute name="version" use="required"/>'
    return f"""<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" elementFormDefault="qualified"
        xmlns="{namespace}" targetNamespace="{namespace}">{first}
    {_holding("BMECAT", header, '<xs:element ref="T_NEW_CATALOG"/>', attributes=version)}
    {_holding("T_NEW_CATALOG", record)}
    {_holding("FEATURE", _text("FNAME"), _text("FVALUE", "short", 'maxOccurs="2"'))}
    <xs:complexType name="udxPRODUCT"/>
    <xs:simpleType name="dtNUMBER"><xs:restriction base="xs:decimal"/></xs:simpleType>
    <xs:simpleType name="short"><xs:restriction base="xs:string">
        <xs:minLength value="1"/><xs:maxLength value="15"/></xs:restriction></xs:simpleType>
    <xs:simpleType name="priceType"><xs:restriction base="xs:string">
        <xs:enumeration value="net_list"/><xs:enumeration value="nrp"/></xs:restriction></xs:simpleType>
    </xs:schema>""".encode()


def add(store, content, name="ETIM-10.0.zip", number=None):
    return adding.add(store, io.BytesIO(content), name, number)
