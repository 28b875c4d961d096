import re
import subprocess
import sys
from pathlib import Path

import pytest
from xmlschema import XMLSchema

from datapool.formats.parameters import Parameters
from datapool.formats.parameters_xml import SCHEMA
from tests.catalogues import article, catalogue, update
from tests.formats.reading import read, refusal
from tests.parcels import checks, overrule, packed, parameters, parcel

PLAIN = catalogue(article("A"))
EXAMPLE = re.search(
    r"```xml\n(.*?)```", (Path(__file__).parents[2] / "docs/parameters.md").read_text(), re.S
)[1]


def with_file(content, name="parameters.xml"):
    return packed({name: content, "data.xml": PLAIN})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("parameters.xml", EXAMPLE),
        ("export/Parameter.XML", EXAMPLE.replace("http:", "https:")),
        ("parameters (1).xml.txt", "\ufeff" + EXAMPLE.replace("\n", "\r\n")),
        ("parameters.xml", EXAMPLE.replace("UTF-8", "UTF-16").encode("utf-16")),
        ("parameters.xml", EXAMPLE.replace(' xmlns="http://www.2ba.nl"', "").replace("2.5", " 2,5 % ")),
        ("parameters.xml", EXAMPLE.replace("AutoAccept", "autoaccept").replace("true", "\n True ")),
        ("parameters.xml", EXAMPLE.replace("SkipLoad", "skipload").replace("SolutionId", "SolutionID")),
        ("parameters.xml", EXAMPLE.replace("; sales@acme.example", ", Sales &lt;Sales@acme.example>;")),
        ("parameters.xml", EXAMPLE.replace("<UC", "<!-- for <BMECAT> --><!DOCTYPE a SYSTEM 'a.dtd'><UC")),
        ("parameters.xml", EXAMPLE.replace("<Gen", "<PackageDescription/><KeepMimeURL>1</KeepMimeURL><Gen")),
    ],
    ids=range(10),
)
def test_the_documented_example_however_it_is_saved(name, content):
    delivery = read(with_file(content, name)).delivery

    assert delivery.flaws == []
    assert delivery.parameters == Parameters(
        generated_by="Nightly export",
        report_addresses=["data@acme.example", "sales@acme.example"],
        report_language="nl",
        publish_automatically=True,
        error_threshold=2.5,
        skip_media=True,
        choices={"price-jump": "keep"},
    )


def test_the_documented_example_is_valid_as_it_stands():
    assert XMLSchema(str(SCHEMA)).is_valid(EXAMPLE)


@pytest.mark.parametrize(
    ("elements", "field"),
    [
        ({"Colour": "red"}, "Colour"),
        ({"ReportLanguage": "FR"}, "ReportLanguage"),
        ({"GeneratedBy": "x" * 256}, "GeneratedBy"),
        ({"SendReportToEmail": "a@b.example&#10;Bcc: c@d.example"}, "SendReportToEmail"),
        ({"AutoConvertToMasterGLN": "perhaps"}, "AutoConvertToMasterGLN"),
        ({"PackageMutationCode": "UpdateExistingCatalog"}, "PackageMutationCode"),
        ({"InteractiveChecks": "<Check Code='7000160'/>"}, "Check"),
        ({"InteractiveChecks": "<Question/>"}, "Question"),
        (checks({7000160: 165}), "Check"),
    ],
)
def test_what_can_safely_be_passed_over_is_a_flaw(elements, field):
    delivery = read(parcel(PLAIN, **elements)).delivery

    assert [(flaw.kind, flaw.field, flaw.line) for flaw in delivery.flaws] == [("parameter", field, 2)]
    assert delivery.parameters == Parameters()


def test_report_addresses_have_a_limit():
    addresses = [f"a{number}@acme.example" for number in range(21)]
    delivery = read(parcel(PLAIN, SendReportToEmail=";".join(addresses))).delivery

    assert delivery.parameters.report_addresses == addresses[:20]
    assert [flaw.value for flaw in delivery.flaws] == addresses[20:]


@pytest.mark.parametrize(
    ("elements", "words"),
    [
        ({"SkipLoadPrices": "ja"}, "must be true or false"),
        ({"SkipLoadProducts": ""}, "must be true or false"),
        ({"SkipLoadPrices": "<Value>true</Value>"}, "must be true or false"),
        ({"SkipLoadPrices": "1</SkipLoadPrices><SkipLoadPrices>0"}, "another value on line 2"),
        ({"PublishMethod": "Manual"}, "ManualAcceptStagingData or AutoAcceptStagingData"),
        ({"ErrorThresholdPercentage": "101"}, "from 0 to 100"),
        ({"ErrorThresholdPercentage": "NaN"}, "from 0 to 100"),
        ({"PackageMutationCode": "Update", "OverrulePackageMutationCode": "true"}, "UpdateExistingCatalog"),
        ({"OverrulePackageMutationCode": "true"}, "needs a PackageMutationCode"),
        (checks({7000160: 106, "media-omitted": "remove"}), "a second, different answer"),
        ({"GeneratedBy": "R & D"}, "the XML breaks"),
    ],
)
def test_what_could_harm_master_fails_with_its_line(elements, words):
    error = refusal(parcel(PLAIN, **elements))

    assert str(error).startswith("parameters.xml, line 2: ") and words in str(error)
    assert error.line == 2


@pytest.mark.parametrize(
    ("upload", "words"),
    [
        (with_file(""), "the XML breaks"),
        (with_file("SkipLoadPrices=true"), "the XML breaks"),
        (with_file("<Settings/>"), "must be UCProcessParameters"),
        (with_file(parameters(GeneratedBy=" " * 70_000)), "over the limit of 65,536"),
        (packed({"a.xml": PLAIN, "parameters.xml": EXAMPLE, "old.xml": EXAMPLE}), "several parameter files"),
        (packed({"parameters.xml": EXAMPLE}), "holds no catalogue"),
        (parcel(PLAIN, SkipLoadProducts=1, SkipLoadArticlesAndPrices=1), "skips all"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_used_is_refused(upload, words):
    assert words in str(refusal(upload))


def test_no_entity_is_loaded(tmp_path):
    (own := tmp_path / "own.txt").write_text("true")
    doctype = f'<!DOCTYPE a [<!ENTITY own SYSTEM "{own.as_uri()}">]>'

    assert "entities are not read" in str(refusal(with_file(doctype + parameters(SkipLoadPrices="&own;"))))


@pytest.mark.parametrize(
    ("data", "elements", "uploaders", "expected"),
    [
        (PLAIN, overrule("Update"), None, "mutation"),
        (PLAIN, overrule("Update"), "complete", "complete"),
        (PLAIN, overrule("Update") | {"OverrulePackageMutationCode": "false"}, None, "complete"),
        (update(article("A")), overrule("Replace"), None, "complete"),
    ],
    ids=range(4),
)
def test_whose_type_counts_and_which_of_2bas_codes_goes_with_it(data, elements, uploaders, expected):
    delivery = read(parcel(data, **elements, **checks({7000160: 108, 7000161: 166})), uploaders).delivery

    assert delivery.type == expected
    assert delivery.parameters.choices == {"media-omitted": "remove" if expected == "complete" else "keep"}


def test_xmlschema_is_not_imported_for_an_upload_without_parameters(tmp_path):
    (tmp_path / "a.zip").write_bytes(packed({"a.xml": PLAIN}))
    program = (
        "import pathlib, sys, datapool.formats as formats, datapool.settings as settings\n"
        "with formats.open_delivery(pathlib.Path('a.zip'), settings.Settings()):\n"
        "    print('xmlschema' in sys.modules)"
    )

    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True) == "False\n"
