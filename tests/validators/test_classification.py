import pytest

from datapool import samples
from datapool.provisions.dry_run import check_file
from datapool.reference import Reference
from datapool.settings import Settings
from datapool.storage import FolderStore
from datapool.validators.framework import Rules
from tests.catalogues import article, catalogue, features
from tests.reference_files import BLUE, BORE, COLOUR, DIMMABLE, GREEN, PIPE, POWER, RED, VOLTAGE, add, release

SOUND = {COLOUR: RED, POWER: "0", DIMMABLE: "false", VOLTAGE: ["-10", "9"]}


@pytest.fixture(autouse=True)
def etim_10(pool):
    add(pool.store, release())


def lamps(*values, **block):
    return catalogue(*(article(f"A{place}", features(one, **block)) for place, one in enumerate(values)))


def found(supplier, provision):
    return [one for one in supplier.findings(provision) if one.check.startswith("etim-")]


def stored(supplier):
    etim = supplier.products()["P-A0"]["classifications"]["ETIM"]
    return etim["code"], {one["code"]: one.get("values") for one in etim["features"]}


def test_sound_absent_and_imperial_values_give_no_finding(acme):
    others = {COLOUR: [RED, RED], POWER: "1,5", DIMMABLE: "TRUE", VOLTAGE: "-", "EFI06272": "any"}
    provision = acme.submit(lamps(SOUND, others))
    assert found(acme, provision) == []
    assert provision.summary.not_run == ["xsd-record", "xsd-header", "xsd-namespace"]


@pytest.mark.parametrize(
    ("code", "value", "check", "words"),
    [
        (BORE, "3", "feature-not-in-class", "“Bore” (EF000005) is not a feature of “Lamp” (EC000001)"),
        (COLOUR, GREEN, "value-not-allowed", "“Green” (EV000003) is not allowed for “Colour”"),
        (COLOUR, "red", "wrong-type", "takes one value code, not red"),
        (COLOUR, [RED, BLUE], "wrong-type", "takes one value code"),
        (POWER, "60 W", "wrong-type", "takes one number in W, not 60 W"),
        (DIMMABLE, "1", "wrong-type", "takes true or false"),
        (VOLTAGE, "230", "wrong-type", "takes a range of two numbers in V"),
        (VOLTAGE, ["110", "24"], "reversed-range", "runs from 110 down to 24 V"),
    ],
)
def test_a_wrong_value_is_reported_and_that_of_master_stays(acme, code, value, check, words):
    acme.publish(lamps(SOUND))
    before = stored(acme)
    provision = acme.publish(lamps(SOUND | {code: value}, SOUND, SOUND | {code: value}))
    findings = found(acme, provision)
    assert [(one.check, one.severity, one.key) for one in findings] == [
        (f"etim-{check}", "warning", key) for key in ("A0", "A2")
    ]
    assert words in str(findings[0].message)
    assert stored(acme) == before


def test_an_unknown_class_leaves_the_class_of_master(acme):
    acme.publish(lamps(SOUND))
    before = stored(acme)
    provision = acme.submit(lamps({BORE: "1"}, code="EC999999"))
    assert provision.state == "staged"
    assert [one.check for one in found(acme, provision)] == ["etim-unknown-class"]
    acme.approve(provision)
    assert stored(acme) == before


def test_a_feature_that_is_sound_in_one_class_is_judged_again_in_another(acme):
    provision = acme.submit(catalogue(article("A", features(SOUND)), article("B", features(SOUND, PIPE))))
    assert [one.key for one in found(acme, provision)] == ["B"] * 4


def test_a_release_that_is_not_loaded_is_named_once_and_judged_when_it_is_added(acme, pool):
    content = lamps({COLOUR: GREEN}, {COLOUR: GREEN}, system="ETIM-7.0")
    for skipped in (0, 2):
        provision = acme.publish(content)
        assert provision.summary.skipped == skipped
        assert [str(one.message) for one in found(acme, provision)] == [
            "Products in ETIM 7.0 are taken unchecked: 2. The pool has ETIM 10.0."
        ]
    assert stored(acme)[1] == {COLOUR: [GREEN]}
    add(pool.store, release(), number="7")
    assert [one.check for one in found(acme, acme.submit(content))] == ["etim-value-not-allowed"] * 2


def test_the_findings_of_one_product_are_bounded(acme):
    findings = found(acme, acme.submit(lamps({f"EF9{number:05}": "1" for number in range(40)})))
    assert len(findings) == 11
    assert "More features with this fault are left out: 30." in {str(one.message) for one in findings}


@pytest.mark.parametrize("company", samples.COMPANIES, ids=lambda company: company.code)
def test_the_samples_fit_their_own_model(tmp_path, company):
    add(FolderStore(tmp_path), samples.model_zip(), number=samples.MODEL_RELEASE)
    path, products = tmp_path / "catalogue.xml", samples.with_faults(samples.products(company, 200, 1))
    samples.write_catalogue(path, company, products, release=samples.MODEL_RELEASE)
    counts = check_file(
        path, Settings(home=tmp_path, cores=1), Rules(Reference(FolderStore(tmp_path))), None
    ).counts
    assert {check: count for check, count in counts.items() if check.startswith("etim-")} == {
        "etim-value-not-allowed": 1,
        "etim-wrong-type": 1,
    }
