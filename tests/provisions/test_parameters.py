"""Each element of parameters.xml, through the real pipeline."""

import pytest
from sqlalchemy import select

from datapool.accounts.actors import COMMAND_LINE, Actor
from datapool.formats.parameters import Parameters
from datapool.provisions import preferences
from datapool.provisions.models import Mail
from tests.catalogues import (
    article,
    catalogue,
    delete,
    element,
    gln,
    media,
    new_prices,
    price,
    price_update,
    update,
)
from tests.parcels import checks, overrule, parcel
from tests.support import Supplier, counts

OLD_PICTURE, NEW_PICTURE = "https://acme.example/old.jpg", "https://acme.example/new.jpg"
OLD = [article(number, media(OLD_PICTURE)) for number in "ABCD"]
NEW = catalogue(*(article(number, media(NEW_PICTURE), text="New", prices=price("11")) for number in "ABCE"))
AUTOMATIC = {"PublishMethod": "AutoAcceptStagingData", "ErrorThresholdPercentage": 0}
SKIPS = ["SkipLoadProducts", "SkipLoadArticlesAndPrices", "SkipLoadPrices", "SkipLoadAttachments"]


@pytest.fixture
def stocked(acme):
    acme.publish(catalogue(*OLD))
    return acme


@pytest.fixture
def trusting(stocked, pool):
    reviewer = Actor("reviewer@acme.example", "reviewer", stocked.id, user_id=1)
    preferences.allow_automatic_publishing(pool, reviewer, "acme", True)
    return stocked


def amounts(supplier):
    return {number: [each["amount"] for each in one["prices"]] for number, one in supplier.articles().items()}


def sources(supplier):
    return {
        number: [each["source"] for each in one.get("media", [])]
        for number, one in supplier.products().items()
    }


def recipients(pool, provision):
    with pool.transaction() as session:
        return session.scalars(select(Mail).filter_by(provision_id=provision.id)).one().recipients


def test_what_is_for_the_report_is_kept_with_the_provision(acme):
    elements = {"GeneratedBy": "ERP", "PackageDescription": "Spring", "ReportLanguage": "nl"}
    provision = acme.submit(parcel(NEW, **elements, ShowAllMessages="true", KeepMimeURL="false"))

    assert provision.parameters == Parameters("ERP", "Spring", report_language="nl", show_all_messages=True)
    assert acme.findings(provision) == []


def test_the_report_goes_to_the_sound_addresses_and_the_rest_is_a_warning(acme, pool):
    elements = {"SendReportToEmail": "a@acme.example; nobody", "Colour": "red"} | checks({7000999: 1})
    provision = acme.submit(parcel(NEW, **elements))

    assert (provision.state, recipients(pool, provision)) == ("staged", ["a@acme.example"])
    assert {(one.check, one.field) for one in acme.findings(provision)} == {
        ("unknown-parameter", field) for field in ("SendReportToEmail", "Colour", "7000999")
    }


def test_those_addresses_also_hear_that_the_catalogue_is_broken(acme, pool):
    provision = acme.submit(parcel(NEW[:-30], SendReportToEmail="a@acme.example"))

    assert (provision.state, recipients(pool, provision)) == ("failed", ["a@acme.example"])


def test_a_value_that_cannot_be_understood_fails_the_provision(acme):
    provision = acme.submit(parcel(NEW, GeneratedBy="ERP", SkipLoadPrices="yes"))

    assert provision.state == "failed"
    assert [(one.check, one.line) for one in acme.findings(provision)] == [("unreadable-file", 3)]


def test_automatic_publishing_needs_a_threshold_and_keeps_to_it(trusting):
    half_refused = update(article("E"), article("F", text=None))

    for threshold, state in [(None, "staged"), (49.9, "staged"), (50, "published")]:
        provision = trusting.submit(
            parcel(half_refused, **AUTOMATIC | {"ErrorThresholdPercentage": threshold})
        )
        assert provision.state == state
        if state == "staged":
            trusting.reject(provision)


@pytest.mark.parametrize(
    ("elements", "state"),
    [
        ({}, "published"),
        ({"PublishMethod": "ManualAcceptStagingData"}, "staged"),
        ({"ErrorThresholdPercentage": 0}, "staged"),
    ],
)
def test_what_the_file_says_beats_the_channel(trusting, pool, elements, state):
    channels = Parameters(publish_automatically=True, error_threshold=50)
    preferences.set_channel(pool, COMMAND_LINE, "acme", "default", channels)

    assert trusting.submit(parcel(update(article("E"), article("F", text=None)), **elements)).state == state


@pytest.mark.parametrize(
    ("data", "answers", "state"),
    [
        (catalogue(OLD[0]), {}, "waiting"),
        (catalogue(OLD[0]), {"mass-removal": "keep"}, "published"),
        (catalogue(OLD[0]), {"mass-removal": "remove"}, "staged"),
        (price_update(new_prices("A", price("99"))), {"price-jump": "keep"}, "published"),
        (price_update(new_prices("A", price("99"))), {"price-jump": "accept"}, "staged"),
    ],
    ids=range(5),
)
def test_a_drastic_preset_only_stages(trusting, data, answers, state):
    assert trusting.submit(parcel(data, **AUTOMATIC, **checks(answers))).state == state
    assert amounts(trusting) == {number: ["10"] for number in "ABCD"}


@pytest.mark.parametrize(
    ("build", "answers", "expected"),
    [
        (catalogue, {7000160: 106}, [OLD_PICTURE]),
        (catalogue, {7000160: 108}, []),
        (update, {7000161: 166}, [OLD_PICTURE]),
        (update, {7000161: 165}, []),
        (update, {7000160: 108}, None),
    ],
)
def test_2bas_codes_answer_for_omitted_media(stocked, build, answers, expected):
    provision = stocked.submit(parcel(build(article("A"), *OLD[1:]), **checks(answers)))

    assert provision.state == ("waiting" if expected is None else "staged")
    if expected is not None:
        stocked.approve(provision)
        assert sources(stocked)["P-A"] == expected


def test_a_catalogue_overruled_to_a_mutation_removes_nothing(stocked):
    provision = stocked.publish(parcel(catalogue(OLD[0]), **overrule("Update")))

    assert (provision.type, list(stocked.articles())) == ("mutation", list("ABCD"))


def test_any_gln_can_be_taken_as_the_accounts(pool):
    own, other = Supplier(pool, "own", [gln(1)]), Supplier(pool, "other", [gln(2)])
    data = catalogue(article("A"), gln=gln(2))

    assert own.submit(parcel(data, AutoConvertToMasterGLN="false")).state == "failed"
    own.publish(parcel(data, AutoConvertToMasterGLN="true"))
    assert (list(own.articles()), other.articles()) == (["A"], {})


def test_skipping_products(stocked):
    before = stocked.products()
    provision = stocked.publish(parcel(NEW, SkipLoadProducts="true"))

    assert (stocked.products(), counts(provision, "product")) == (before, {})
    assert amounts(stocked) == {number: ["11"] for number in "ABCE"}
    assert stocked.articles()["A"]["product_id"] == before["P-A"]["id"]


def test_skipping_articles(stocked):
    before = stocked.articles()
    provision = stocked.publish(parcel(NEW, SkipLoadArticlesAndPrices="true"))

    assert (stocked.articles(), counts(provision, "article")) == (before, {})
    assert counts(provision, "product") == {"new": 1, "changed": 3, "expired": 1}


def test_skipping_prices(stocked):
    provision = stocked.publish(parcel(NEW, SkipLoadPrices="true"))

    assert amounts(stocked) == {"A": ["10"], "B": ["10"], "C": ["10"], "E": []}
    assert stocked.articles()["A"]["texts"]["en"]["short"] == "New"
    assert stocked.findings(provision) == []


def test_skipping_media(stocked):
    provision = stocked.submit(parcel(NEW, SkipLoadAttachments="true"))
    stocked.approve(provision)

    assert sources(stocked) == {f"P-{number}": [OLD_PICTURE] for number in "ABCD"} | {"P-E": []}


def test_a_skipped_part_leaves_neither_findings_nor_extra_values(acme):
    odd_media = element("MIME_INFO", element("MIME", element("MIME_ORDER", "first")))
    data = catalogue(
        article("A", odd_media, media("C:\\a.jpg"), prices=price("ten") + price(None, "on_request"))
    )
    provision = acme.publish(parcel(data, SkipLoadPrices="true", SkipLoadAttachments="true"))

    assert acme.findings(provision) == []
    assert "extra" not in acme.articles()["A"]


@pytest.mark.parametrize(
    ("skip", "removed", "status"),
    [(SKIPS[0], True, "126"), (SKIPS[1], False, "130"), (SKIPS[2], True, "130"), (SKIPS[3], True, "130")],
)
@pytest.mark.parametrize("data", [update(delete("A")), catalogue(delete("A"), *OLD[1:])], ids=["m", "c"])
def test_a_delete_reaches_only_what_is_loaded(stocked, data, skip, removed, status):
    stocked.publish(parcel(data, **{skip: "true"}))

    # In a mutation a product goes only with its last article.
    status = "126" if "T_UPDATE" in data and not removed else status
    assert ("A" in stocked.clean_set(), stocked.products()["P-A"]["status_code"]) == (removed, status)


@pytest.mark.parametrize("skip", SKIPS)
def test_the_same_data_without_the_skip_is_loaded_in_full(stocked, skip):
    stocked.publish(parcel(NEW, **{skip: "true"}))
    assert stocked.publish(parcel(NEW, **{skip: "true"})).summary.changes == 0
    stocked.publish(NEW)

    assert amounts(stocked) == {number: ["11"] for number in "ABCE"}
    assert sources(stocked) == {f"P-{number}": [NEW_PICTURE] for number in "ABCE"} | {"P-D": [OLD_PICTURE]}
    assert stocked.articles()["E"]["product_id"] == stocked.products()["P-E"]["id"]
