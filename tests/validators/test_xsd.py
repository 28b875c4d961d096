import itertools
import re

import pytest
from lxml import etree

from datapool import samples
from datapool.provisions.dry_run import check_file
from datapool.reference import Reference
from datapool.settings import Settings
from datapool.storage import FolderStore
from datapool.validators.framework import Rules
from tests.catalogues import article, catalogue, element, features, price, update
from tests.reference_files import NAMESPACE, add, xsd

LONG = "Sixteen letters."
EXTENSIONS = element("USER_DEFINED_EXTENSIONS", "<UDX.OWN>1</UDX.OWN>")


def checked(home, path):
    return check_file(path, Settings(home=home, cores=1), Rules(Reference(FolderStore(home))), None)


def of_xsd(result):
    return [one for check, found in result.findings.items() if check.startswith("xsd-") for one in found]


@pytest.fixture
def check(tmp_path):
    add(FolderStore(tmp_path), xsd())

    def run(content, encoding="utf-8"):
        (tmp_path / "file.xml").write_bytes(content.encode(encoding))
        return checked(tmp_path, tmp_path / "file.xml")

    return run


def test_a_valid_file_has_no_finding_whatever_its_extensions(check):
    result = check(catalogue(article("A", features({"EF000001": "1", "EF000002": ["1", "2"]}), EXTENSIONS)))
    assert (result.records, of_xsd(result)) == (1, [])
    assert result.not_run[0] == "etim-unknown-class"


def test_a_transaction_without_an_xsd_is_not_checked(check):
    result = check(update(article("A", text=LONG)))
    assert of_xsd(result) == []
    assert "xsd-record" in result.not_run


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (article("B", text=LONG), "DESCRIPTION_SHORT has 16 characters, and may have 15."),
        (article("B", text=""), "DESCRIPTION_SHORT is empty."),
        (article("B", text="<b>a</b>"), "DESCRIPTION_SHORT may hold only text"),
        (article("B", text={"eng": "a"}), "DESCRIPTION_SHORT may not have the attribute lang."),
        (article("B", part=None), "PRODUCT_DETAILS lacks MANUFACTURER_PID."),
        (article("B", maker=None), "PRODUCT_DETAILS lacks MANUFACTURER_NAME."),
        (article("B", details="<COLOUR/>"), "COLOUR does not belong in PRODUCT_DETAILS."),
        (article("B", EXTENSIONS, EXTENSIONS), "PRODUCT may have at most 1 of USER_DEFINED_EXTENSIONS."),
        (article("B", EXTENSIONS, price("1")), "PRODUCT_PRICE_DETAILS must come before USER_DEFINED"),
        (article("B", prices=price("1,5") * 3000), "PRICE_AMOUNT must be a number with a decimal point"),
        (article("B", prices=price("1", None)), "PRODUCT_PRICE lacks the attribute price_type."),
        (article("B", prices=price("1", "gros_list")), "must be one of: net_list, nrp."),
        (article("B", features({"EF000001": "1", "EF000002": "1" * 16})), "FVALUE has 16 characters"),
    ],
    ids=lambda value: "" if value.startswith("<") else value,
)
def test_a_breach_is_explained_once_with_its_record_and_line(check, record, message):
    [finding] = of_xsd(check(catalogue(article("A"), record)))
    assert (finding.check, finding.severity, finding.key, finding.line) == ("xsd-record", "warning", "B", 6)
    assert message in str(finding.message)


@pytest.mark.parametrize("namespace", [NAMESPACE, "urn:other", ""])
@pytest.mark.parametrize("spelling", ["plain", "prefixed", "declared again", "utf-16", "entity"])
def test_the_spelling_of_a_file_changes_no_finding(check, namespace, spelling):
    block = features({"EF000001": "1", "EF000002": "2"}).replace("<FEATURE>", "\n<FEATURE>")
    content = catalogue(article("A", block, "\n<ODD/>")).replace(NAMESPACE, namespace)
    if spelling == "prefixed" and namespace:
        content = re.sub(r"<(/?)(?=[A-Z])", r"<\1b:", content).replace("xmlns=", "xmlns:b=")
    elif spelling == "declared again":
        content = content.replace("<PRODUCT>", f'<PRODUCT xmlns="{namespace}">')
    elif spelling == "entity":
        content = content.replace("Maker", "&m;").replace("?>", '?><!DOCTYPE BMECAT [<!ENTITY m "Maker">]>')
    found = of_xsd(check(content, "utf-16" if spelling == "utf-16" else "utf-8"))
    expected = [("xsd-namespace", "BMECAT/@xmlns", 2)] * (namespace != NAMESPACE) + [("xsd-record", "ODD", 8)]
    assert [(one.check, one.field, one.line) for one in found] == expected


def test_a_long_code_list_takes_exactly_its_codes(tmp_path, check):
    codes = ["".join(letters) for letters in itertools.product("abC1", repeat=3)]
    listed = "".join(f'<xs:enumeration value="{code}"/>' for code in codes[::3])
    units = element("xs:restriction", listed, base="xs:string")
    units = f'<xs:simpleType name="unit">{units}</xs:simpleType>'
    add(
        FolderStore(tmp_path),
        xsd(first=units).replace(b'"ORDER_UNIT" type="xs:string"', b'"ORDER_UNIT" type="unit"'),
    )
    tried = [*codes, "aa", "aaaa", " aaa"]
    found = of_xsd(check(catalogue(*(article(f"A{n}", unit=code) for n, code in enumerate(tried)))))
    assert {one.value for one in found} == set(tried) - set(codes[::3])
    assert "must be one of: aaa, aa1," in str(found[0].message)


def test_the_root_and_the_header_are_checked(check):
    found = of_xsd(check(catalogue(article("A"), currency=None).replace(' version="2005"', "")))
    assert [(one.check, one.line, str(one.message)) for one in found] == [
        ("xsd-header", 2, "BMECAT lacks the attribute version. (XSD of BMEcat 2005)"),
        ("xsd-header", 3, "CATALOG lacks CURRENCY. (XSD of BMEcat 2005)"),
    ]


def test_the_findings_of_one_record_are_bounded(check):
    block = features({f"EF{number:06}": "1" * (16 + number) for number in range(50)})
    assert len(of_xsd(check(catalogue(article("A", block))))) == 11


def test_a_skipped_record_keeps_its_finding_on_its_new_line(acme, pool):
    add(pool.store, xsd())
    acme.publish(catalogue(article("A", text=LONG)))
    provision = acme.submit(catalogue(article("B"), article("A", text=LONG), currency="EUR"))
    assert provision.summary.skipped == 1
    assert [(one.key, one.line) for one in acme.findings(provision) if one.check == "xsd-record"] == [
        ("A", 6)
    ]


@pytest.fixture
def official(corpus, tmp_path):
    for path in [*corpus.glob("schemas/*/*.xsd"), *corpus.glob("etim/*.zip")]:
        add(FolderStore(tmp_path), path.read_bytes(), path.name)
    return tmp_path


def test_the_official_files_judge_real_catalogues_and_our_samples(corpus, official):
    assert len(Reference(FolderStore(official)).labels) == 11

    def counts(path):
        found = checked(official, path).counts
        return {check: count for check, count in found.items() if check.startswith(("xsd-", "etim-"))}

    wholesaler = samples.COMPANIES[2]
    samples.write_catalogue(official / "samples.xml", wholesaler, samples.products(wholesaler, 300, 1))
    assert counts(official / "samples.xml") == {}
    assert counts(corpus / "bmecat/etim50-official-sample-etim10.xml") == {}
    assert counts(corpus / "bmecat/etim40-siemens.xml") == {"etim-release-not-loaded": 1}

    # The lines are those that lxml finds in the whole file, under the XSD as it is published.
    path = corpus / "bmecat/2005-nordwest-wholesaler.xml"
    whole = etree.XMLSchema(file=str(corpus / "schemas/bmecat-2005/bmecat_2005.xsd"))
    whole.validate(
        etree.fromstring(path.read_bytes().replace(b"<BMECAT", f'<BMECAT xmlns="{NAMESPACE}"'.encode()))
    )
    lines = {error.line for error in whole.error_log if "USER_DEFINED_EXTENSIONS" not in error.message}
    first_record = path.read_bytes().partition(b"<SUPPLIER_PID")[0].count(b"\n")
    lines = {line for line in lines if line >= first_record}
    assert {one.line for one in checked(official, path).findings["xsd-record"]} == lines
