import pytest

from datapool.records.model import Classification, Feature
from tests.catalogues import article, catalogue, element, features, price
from tests.formats.reading import entry_with, only_entry, product_with


def block(xml, language="deu"):
    entry = only_entry(catalogue(article("A", element("PRODUCT_FEATURES", xml)), languages=[language]))
    return entry.product.record.classifications["unnamed"].features, entry.article.record.extra


def test_etim_values():
    given = {"EF6": "EV000001", "EF5": "FALSE", "EF4": "-10", "EF3": "0", "EF2": ["1.50", "2,5"], "EF1": "-"}
    xml = features(given).replace("-</FVALUE>", "-</FVALUE><FVALUE_DETAILS>NA</FVALUE_DETAILS>")
    expected = [
        Feature("EF1", details="NA"),
        Feature("EF2", ["1.5", "2.5"]),
        Feature("EF3", ["0"]),
        Feature("EF4", ["-10"]),
        Feature("EF5", ["false"]),
        Feature("EF6", ["EV000001"]),
    ]
    assert product_with(xml).classifications == {"ETIM": Classification("10.0", "EC000001", None, expected)}


@pytest.mark.parametrize(
    ("system", "release"), [("ETIM-7.0", "7.0"), ("etim 9", "9.0"), ("DYNAMIC", "DYNAMIC"), ("ETIM", None)]
)
def test_etim_releases(system, release):
    assert product_with(features({}, system=system)).classifications["ETIM"].release == release


def test_a_range_with_one_end_is_not_taken_for_a_number():
    entry = entry_with(features({"EF1": ["-", "10"], "EF2": ["-", "-"], "EF3": ["10", ""]}))
    assert [str(flaw.problem) for flaw in entry.flaws] == ["FEATURE EF1 is a range with only one end"]
    assert entry.product.record.classifications["ETIM"].features == [Feature("EF2"), Feature("EF3", ["10"])]


def test_blocks_of_one_class_are_joined_and_no_other_is_lost():
    classifications = product_with(
        features({"EF1": "1"}, system="ETIM-9.0"),
        features({"EF2": "2"}),
        features({"Colour": "red"}, "1", "Own"),
        features({"Size": "L"}, "2", "Own"),
        features({"EF1": "3"}),
        features({"Fit": "slim"}, "2", "Own"),
    ).classifications
    assert {name: [one.values[0] for one in found.features] for name, found in classifications.items()} == {
        "ETIM": ["3", "2"],
        "ETIM-9.0": ["1"],
        "Own": ["red"],
        "Own (2)": ["L", "slim"],
    }


def test_elsewhere_several_values_are_a_list_or_languages():
    found, extra = block(
        "<FEATURE><FNAME>Norm</FNAME><FVALUE>A</FVALUE><FVALUE>B</FVALUE><FORDER>2</FORDER></FEATURE>"
        "<FEATURE><FNAME lang='eng'>Colour</FNAME><FNAME lang='deu'>Farbe</FNAME>"
        "<FVALUE lang='eng'>red</FVALUE>"
        "<FVALUE lang='deu'>rot</FVALUE><FORDER>1</FORDER></FEATURE>"
    )
    assert found == [
        Feature(None, ["rot"], "Farbe", translations={"en": ["red"]}),
        Feature(None, ["A", "B"], "Norm"),
    ]
    assert extra == {"PRODUCT_FEATURES/FEATURE/FNAME": {"@lang": "eng", "#text": "Colour"}}


@pytest.mark.parametrize(
    ("language", "unit", "value"), [("deu", "mm", "850"), ("eng", "mm", "850,000"), ("deu", None, "850,000")]
)
def test_a_measure_is_read_in_the_catalogue_s_language(language, unit, value):
    (found,), _ = block(f"<FEATURE><FVALUE>850,000</FVALUE>{element('FUNIT', unit)}</FEATURE>", language)
    assert (found.values, found.unit) == ([value], unit)


def test_templates_references_and_groups():
    found, extra = block(
        "<FEATURE_GROUP><REFERENCE_FEATURE_GROUP_ID>G</REFERENCE_FEATURE_GROUP_ID><FEATURE><FTEMPLATE>"
        "<FT_ID>T</FT_ID><FT_NAME>Name</FT_NAME></FTEMPLATE><VALUE_IDREF>V</VALUE_IDREF><FID>2</FID>"
        "<FPARENT_ID>1</FPARENT_ID></FEATURE></FEATURE_GROUP>"
        "<FEATURE><FT_IDREF>U</FT_IDREF><FVALUE>0</FVALUE></FEATURE>"
    )
    assert found == [Feature("T", ["V"], "Name", group="G", node="2", parent_node="1"), Feature("U", ["0"])]
    assert extra == {}


def test_variants_are_the_values_on_offer():
    variants = "".join(
        f"<VARIANT><FVALUE>{size}</FVALUE><SUPPLIER_AID_SUPPLEMENT>-{size}</SUPPLIER_AID_SUPPLEMENT></VARIANT>"
        for size in "SM"
    )
    found, extra = block(f"<FEATURE><FNAME>Size</FNAME><VARIANTS>{variants}</VARIANTS></FEATURE>")
    assert found == [Feature(None, ["S", "M"], "Size")]
    assert extra["PRODUCT_FEATURES/FEATURE/VARIANTS"]["VARIANT"][1]["SUPPLIER_AID_SUPPLEMENT"] == "-M"


PLAIN_RUN = "<FEATURE><FNAME>EF000002</FNAME><FVALUE>1.50</FVALUE></FEATURE>\n<FEATURE><FNAME>EF000001</FNAME><FVALUE>{}</FVALUE><FVALUE>7</FVALUE></FEATURE>\n</PRODUCT_FEATURES>"  # noqa: E501
BLOCK = "<PRODUCT_FEATURES><REFERENCE_FEATURE_SYSTEM_NAME>{}</REFERENCE_FEATURE_SYSTEM_NAME>" + PLAIN_RUN


@pytest.mark.parametrize(
    "content",
    [
        BLOCK.format("ETIM-9.0", "2"),
        BLOCK.format("ETIM-9.0", "-"),
        BLOCK.format("ETIM-9.0", "2") + BLOCK.format("ETIM-8.0", "3"),
        BLOCK.format("own", "2"),
        f"<!-- {BLOCK.format('ETIM-9.0', '2')} -->",
        f"<USER_DEFINED_EXTENSIONS>{BLOCK.format('ETIM-9.0', '2')}</USER_DEFINED_EXTENSIONS>",
        f"<NOTE><![CDATA[{BLOCK.format('ETIM-9.0', '2')}]]></NOTE>",
    ],
    ids=["plain", "flawed", "two releases", "other system", "comment", "extension", "CDATA"],
)
def test_features_that_are_read_once_give_what_parsing_them_gives(content):
    plain = catalogue(article("A", content, price("unreadable")))

    entry, parsed = only_entry(plain), only_entry(plain.replace("<FEATURE>", "<FEATURE >"))

    assert repr(entry) == repr(parsed).replace("<FEATURE >", "<FEATURE>")
    assert entry.flaws[-1].line == 5 + content.count("\n")
