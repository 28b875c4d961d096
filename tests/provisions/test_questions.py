import pytest

from datapool.accounts.actors import COMMAND_LINE, Actor
from datapool.errors import Conflict, Forbidden, NotFound, PoolError
from datapool.provisions import answers, preferences
from datapool.validators.framework import Answer
from tests.catalogues import (
    article,
    catalogue,
    delete,
    element,
    features,
    gtin,
    media,
    new_prices,
    price,
    price_update,
    update,
)
from tests.support import counts


def numbered(count, start=0, prefix="A", **options):
    return [article(f"{prefix}{index}", gtin=gtin(index + 1), **options) for index in range(start, count)]


def amount(record):
    return record["prices"][0]["amount"]


@pytest.mark.parametrize(
    ("live", "missing", "asked"),
    [(4, 2, False), (5, 3, True), (30, 9, False), (30, 10, True), (50, 10, False), (49, 10, True)],
)
def test_mass_removal_is_asked_over_its_thresholds(acme, live, missing, asked):
    acme.publish(catalogue(*numbered(live)))

    provision = acme.submit(catalogue(*numbered(live - missing)))

    assert (provision.state, provision.summary.questions) == (
        ("waiting", {"mass-removal": missing}) if asked else ("staged", {})
    )


def test_thresholds_are_per_supplier(acme, rival, pool):
    preferences.set_thresholds(pool, COMMAND_LINE, "acme", removal_count=2)
    for supplier in (acme, rival):
        supplier.publish(catalogue(*numbered(20)))

    assert [supplier.submit(catalogue(*numbered(17))).state for supplier in (acme, rival)] == [
        "waiting",
        "staged",
    ]


def test_a_question_starts_on_its_harmless_choice_which_needs_no_new_run(acme):
    acme.publish(catalogue(*numbered(4)))
    before = acme.records()
    provision = acme.submit(update(delete("A0"), delete("A1"), delete("A2")))
    with pytest.raises(Conflict, match="Answer its questions"):
        acme.approve(provision)

    provision = acme.answer(provision, "mass-removal", "keep")

    assert (provision.state, provision.run.number) == ("staged", 1)
    acme.approve(provision)
    assert acme.records() == before


@pytest.mark.parametrize(
    ("choice", "other", "staying"), [("remove", "keep", ["A0", "A2"]), ("keep", "remove", ["A0", "A1", "A3"])]
)
def test_single_records_can_be_excepted_and_their_products_follow(acme, choice, other, staying):
    acme.publish(catalogue(*numbered(4)))

    provision = acme.answer(
        acme.submit(catalogue(*numbered(1))), "mass-removal", choice, exceptions={"A2": other}
    )
    acme.approve(provision)

    assert (provision.run.number, list(acme.articles())) == (2, staying)
    assert [one["number"] for one in acme.records(kind="product", hide_expired=True)] == [
        f"P-{one}" for one in staying
    ]


@pytest.mark.parametrize("number", ["", "#N/A", "9" * 300], ids=["empty", "placeholder", "too long"])
def test_any_removal_is_asked_while_a_record_has_no_usable_number(acme, number):
    acme.publish(catalogue(*numbered(20)))

    provision = acme.submit(catalogue(*numbered(19), article(number, part=None)))

    assert (provision.summary.questions, counts(provision, "article")) == (
        {"mass-removal": 1},
        {"unchanged": 19, "refused": 1},
    )


@pytest.mark.parametrize("deletes", [False, True])
def test_renumbered_records_keep_their_pool_ids(acme, deletes):
    acme.publish(catalogue(*numbered(4)))
    before = [one["id"] for one in acme.records()]
    renumbered = numbered(4, prefix="B")

    provision = acme.submit(
        update(*(delete(f"A{index}") for index in range(4)), *renumbered)
        if deletes
        else catalogue(*renumbered)
    )

    assert provision.summary.questions == {"renumbering": 4}
    assert counts(provision, "article") == counts(provision, "product") == {"changed": 4}
    acme.approve(acme.answer(provision, "renumbering", "renumber"))
    assert ([one["id"] for one in acme.records()], list(acme.articles())) == (
        before,
        ["B0", "B1", "B2", "B3"],
    )
    again = acme.submit(catalogue(*renumbered))
    assert (again.state, again.summary.changes) == ("staged", 0)


def test_a_product_alone_can_be_renumbered(acme):
    acme.publish(catalogue(article("A", gtin=gtin(1), part="old")))
    before = acme.products()["old"]["id"]

    provision = acme.approve(
        acme.answer(acme.submit(catalogue(article("A", gtin=gtin(1), part="new"))), "renumbering", "renumber")
    )

    assert (counts(provision, "article"), {number: one["id"] for number, one in acme.products().items()}) == (
        {"unchanged": 1},
        {"new": before},
    )


def test_separate_records_leave_without_counting_as_a_mass_removal_and_are_still_compared(acme):
    acme.publish(catalogue(*numbered(3)))
    provision = acme.submit(catalogue(*numbered(3, prefix="B", prices=price("1000"))))

    provision = acme.answer(provision, "renumbering", "separate")

    assert provision.summary.questions == {"renumbering": 3, "price-jump": 3}
    acme.approve(acme.answer(provision, "price-jump", "keep"))
    assert (list(acme.clean_set()), amount(acme.articles()["B0"])) == (["A0", "A1", "A2"], "10")


def test_a_gtin_that_is_not_unique_is_no_renumbering(acme):
    acme.publish(catalogue(*numbered(3)))

    provision = acme.submit(catalogue(*numbered(2), article("X", gtin=gtin(3)), article("Y", gtin=gtin(3))))

    assert (provision.summary.questions, provision.summary.findings) == ({}, {"shared-gtin": 1})


@pytest.mark.parametrize(
    ("delivered", "hint"),
    [
        ({"prices": price("15")}, None),
        ({"prices": price("5")}, None),
        ({"prices": price("1000"), "per": "100"}, None),
        ({"prices": price("99", "nrp")}, None),
        ({"prices": price("10") + price("1", scale="100")}, None),
        ({"prices": price("15.01")}, "+50%"),
        ({"prices": price("0")}, "-100%"),
        ({"prices": price("1040")}, "factor of about 100:"),
        ({"per": "1000"}, "factor of about 1000:"),
    ],
)
def test_a_price_jump_is_judged_per_unit_type_and_scale(acme, delivered, hint):
    acme.publish(catalogue(article("A")))

    asked = acme.questions(acme.submit(catalogue(article("A", **delivered))))

    assert [hint in str(one.examples[0].message) for one in asked] == ([True] if hint else [])


@pytest.mark.parametrize(
    ("choice", "expected"), [("keep", ("10", "1", "C62")), ("accept", ("10", "100", "MTR"))]
)
def test_keeping_a_price_keeps_its_quantity_and_ordering_and_nothing_else(acme, choice, expected):
    acme.publish(catalogue(article("A")))
    delivery = catalogue(article("A", text="New", per="100", unit="MTR"))

    acme.approve(acme.answer(acme.submit(delivery), "price-jump", choice))

    stored = acme.articles()["A"]
    assert (amount(stored), stored["prices"][0]["quantity"], stored["ordering"]["unit"]) == expected
    assert stored["texts"]["en"]["short"] == "New"
    assert acme.submit(delivery).state == ("waiting" if choice == "keep" else "staged")


def regional(territory, amount):
    return price(amount).replace("</PRICE_AMOUNT>", f"</PRICE_AMOUNT><TERRITORY>{territory}</TERRITORY>")


@pytest.mark.parametrize(
    ("before", "after", "currency"),
    [
        (price("1", end="2020-01-01") + price("100", start="2020-01-02"), price("1"), "EUR"),
        (regional("DE", "10") + regional("NL", "100"), regional("DE", "100") + regional("NL", "100"), "EUR"),
        (price("10"), price("1000", scale="0"), "EUR"),
        (price("0"), price("1000"), "EUR"),
        (price("10"), price("1000"), None),
    ],
    ids=["like a lapsed one", "like another territory's", "scale from 0", "from zero", "currency left out"],
)
def test_a_price_jump_does_not_hide(acme, before, after, currency):
    acme.publish(catalogue(article("A", prices=before)))

    assert acme.submit(catalogue(article("A", prices=after), currency=currency)).summary.questions == {
        "price-jump": 1
    }


def test_a_drastic_answer_is_asked_again_when_another_answer_widens_it(acme):
    acme.publish(catalogue(article("A"), article("B")))
    cents = price("1000").replace("</PRICE_AMOUNT>", "</PRICE_AMOUNT><PRICE_CURRENCY>EU</PRICE_CURRENCY>")
    provision = acme.submit(catalogue(article("A", prices=price("16")), article("B", prices=cents)))
    acme.answer(provision, "price-jump", "accept")

    provision = acme.answer(provision, "unknown-value", "map", mapping={"EU": "EUR"})

    assert (provision.state, provision.summary.questions["price-jump"]) == ("waiting", 2)
    assert acme.answer(provision, "price-jump", "accept").state == "staged"


def test_a_price_update_is_asked_about_too(acme):
    acme.publish(catalogue(article("A", per="100")))

    assert acme.submit(price_update(new_prices("A", price("0.1")))).summary.questions == {"price-jump": 1}


@pytest.mark.parametrize(
    ("choice", "sources"), [("keep", ["b.jpg", "c.jpg", "a.jpg"]), ("remove", ["b.jpg", "c.jpg"])]
)
def test_omitted_media(acme, choice, sources):
    acme.publish(catalogue(article("A", media("a.jpg", "b.jpg"))))
    delivery = catalogue(article("A", media("b.jpg", "c.jpg")))

    acme.approve(acme.answer(acme.submit(delivery), "media-omitted", choice))

    assert [one["source"] for one in acme.products()["P-A"]["media"]] == sources
    assert acme.submit(delivery).summary.changes == 0


@pytest.mark.parametrize(
    ("choice", "code", "feature"), [("keep", "EC000001", "EF1"), ("accept", "EC000002", "EF2")]
)
def test_a_changed_class(acme, choice, code, feature):
    acme.publish(catalogue(article("A", features({"EF1": "1"})), article("B", features({"EF2": "1"}))))
    moved = features({"EF2": "2"}, code="EC000002")

    provision = acme.submit(catalogue(article("A", moved), article("B", moved)))
    assert provision.summary.questions == {"class-changed": 1}
    acme.approve(acme.answer(provision, "class-changed", choice))

    etim = acme.products()["P-A"]["classifications"]["ETIM"]
    assert (etim["code"], [one["code"] for one in etim["features"]]) == (code, [feature])


@pytest.mark.parametrize(("choice", "text"), [("refuse", "Old"), ("first", "One"), ("last", "Three")])
def test_conflicting_duplicates(acme, choice, text):
    acme.publish(catalogue(article("A", text="Old")))
    provision = acme.submit(catalogue(*(article("A", text=one) for one in ("One", "Two", "Three"))))

    acme.approve(acme.answer(provision, "conflicting-duplicates", choice))

    assert acme.articles()["A"]["texts"]["en"]["short"] == text


@pytest.mark.parametrize(
    ("unit", "code"),
    [("PCE", "C62"), ("Stück", "C62"), ("st", "C62"), ("kg", "KGM"), ("KG", "KG"), ("ST", "ST")],
)
def test_common_synonyms_are_actions_and_codes_stay(acme, unit, code):
    provision = acme.publish(catalogue(article("A", unit=unit)))

    stored = acme.articles()["A"]
    assert (stored["ordering"]["unit"], stored["prices"][0]["unit"]) == (code, code)
    assert (provision.summary.questions, provision.summary.severities) == (
        {},
        {} if unit == code else {"code-replaced": "action"},
    )


def test_unknown_values_are_kept_or_mapped(acme):
    status = element("PRODUCT_STATUS", "", type="auslauf")
    provision = acme.submit(
        catalogue(article("A", unit="bundle", details=status), article("B", unit="heap"), currency="EURO$")
    )
    assert provision.summary.unknown_values == {"bundle": 1, "heap": 1, "EURO$": 2, "auslauf": 1}

    acme.approve(
        acme.answer(
            provision, "unknown-value", "map", mapping={"bundle": "BE", "EURO$": "EUR", "auslauf": "94E"}
        )
    )

    first, second = acme.articles().values()
    assert (first["ordering"]["unit"], first["prices"][0]["currency"], first["status_code"]) == (
        "BE",
        "EUR",
        "94E",
    )
    assert second["ordering"]["unit"] == "heap"


def test_a_remembered_map_answers_only_for_its_own_values_and_can_be_forgotten(acme, pool):
    delivery = catalogue(article("A", unit="bundle"))
    acme.approve(
        acme.answer(acme.submit(delivery), "unknown-value", "map", mapping={"bundle": "BE"}, remember=True)
    )

    again = acme.publish(delivery)
    assert (again.summary.skipped, again.summary.answers["unknown-value"].source) == (1, "remembered")
    assert (
        acme.reject(other := acme.submit(catalogue(article("A", unit="heap")))) and other.state == "waiting"
    )

    answers.forget(pool, COMMAND_LINE, "acme", "unknown-value")
    asked_again = acme.submit(delivery)
    assert (asked_again.state, counts(asked_again, "article")) == ("waiting", {"changed": 1})


def test_an_answer_holds_for_one_provision_and_can_be_changed_until_approval(acme, pool):
    acme.publish(catalogue(*numbered(4)))
    provision = acme.answer(acme.submit(catalogue(*numbered(1))), "mass-removal", "remove")
    assert counts(provision, "article") == {"unchanged": 1, "removed": 3}
    with pytest.raises(Conflict, match="staged again"):
        answers.answer(pool, COMMAND_LINE, provision.id, 1, "mass-removal", Answer("keep"))

    provision = acme.approve(acme.answer(provision, "mass-removal", "keep"))

    assert (provision.run.number, len(acme.articles())) == (3, 4)
    assert acme.submit(catalogue(*numbered(1))).state == "waiting"


def test_wrong_answers_are_refused(acme, rival, pool):
    provision = acme.submit(catalogue(article("A", unit="heap")))
    link, stranger = Actor("link", "uploader", acme.id), Actor("other", "reviewer", rival.id, user_id=1)

    for actor, code, answer, remember, error in [
        (link, "price-jump", Answer("keep"), False, Conflict),
        (link, "unknown-value", Answer("remove"), False, PoolError),
        (link, "unknown-value", Answer("map"), False, PoolError),
        (link, "unknown-value", Answer("map", mapping={"heap": "pile"}), False, PoolError),
        (link, "unknown-value", Answer("map", mapping={"heap": "EUR"}), False, PoolError),
        (link, "unknown-value", Answer("map", mapping={"haep": "BE"}), False, PoolError),
        (link, "unknown-value", Answer("map", {"Z": "keep"}, {"heap": "BE"}), False, PoolError),
        (link, "unknown-value", Answer("keep"), True, Forbidden),
        (stranger, "unknown-value", Answer("keep"), False, NotFound),
    ]:
        with pytest.raises(error):
            answers.answer(pool, actor, provision.id, None, code, answer, remember)
    assert acme.settle(provision).state == "waiting"


def test_three_questions_stop_a_bad_delivery_and_the_next_one_applies_the_remembered_choices(acme):
    acme.publish(catalogue(*numbered(30)))
    ids = {number: one["id"] for number, one in acme.articles().items()}
    bad = catalogue(*numbered(5, prefix="B"), *numbered(20, start=5, prices=price("1000")))

    provision = acme.submit(bad)
    assert provision.summary.questions == {"renumbering": 5, "price-jump": 15, "mass-removal": 10}
    for code, choice in [("mass-removal", "keep"), ("price-jump", "keep"), ("renumbering", "renumber")]:
        assert provision.state == "waiting"
        provision = acme.answer(provision, code, choice, remember=True)
    acme.approve(provision)

    stored = acme.articles()
    assert (len(stored), stored["B0"]["id"], {amount(one) for one in stored.values()}) == (
        30,
        ids["A0"],
        {"10"},
    )
    later = acme.submit(bad)
    assert (later.state, later.summary.changes) == ("staged", 0)
    assert [(one.check.code, one.total, one.answer.source) for one in acme.questions(later)] == [
        ("mass-removal", 10, "remembered"),
        ("price-jump", 15, "remembered"),
    ]
