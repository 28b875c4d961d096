from datapool.reports.changes import changes
from datapool.reports.reviews import reviews
from datapool.reports.statistics import Share, fill_rates
from tests.catalogues import article, catalogue, features, gtin, media, price


def test_fill_rates_compare_master_now_with_master_after_publishing(acme):
    acme.publish(catalogue(article("A", gtin=gtin(1)), article("B", gtin=gtin(2))))
    acme.reject(acme.submit(catalogue(article("A"), article("B"))))

    provision = acme.submit(catalogue(article("A", gtin=gtin(1)), article("B"), article("C")))

    rates = {rate.field: rate for rate in fill_rates(provision.summary, "article")}
    assert (rates["gtin"].now, rates["gtin"].after, rates["gtin"].falls) == ((2, 2), (1, 3), True)
    assert (rates["gtin"].is_complete, rates["texts.en.short"].is_complete) == (False, True)
    assert rates["packaging"].after.percent == 0


def test_a_rate_is_only_0_or_100_when_it_is_exactly_that():
    assert [Share(filled, 100_000).percent for filled in (0, 1, 99_999, 100_000)] == [0, 0.1, 99.9, 100]


def test_a_check_shows_its_first_250_messages_and_counts_all(acme, pool):
    provision = acme.submit(catalogue(*(article(f"A{index}", gtin="123") for index in range(300))))

    (review,) = reviews(pool, provision)

    assert (review.total, [one.line for one in review.findings]) == (300, list(range(5, 255)))


def test_changes_show_exactly_the_differences(acme, pool):
    acme.publish(catalogue(article("A", features({"EF2": "1", "EF3": "1"}), media("a.jpg")), article("B")))

    edited = article(
        "A", features({"EF1": "5", "EF2": "2", "EF3": "1"}), media("b.jpg", "a.jpg"), prices=price("10.50")
    )
    provision = acme.submit(catalogue(edited, article("B")))

    items = changes(pool, provision).items
    assert {(one.kind, one.number): {found[:3] for found in one.differences} for one in items} == {
        ("product", "P-A"): {
            ("Classifications · ETIM · features · EF1", None, "5"),
            ("Classifications · ETIM · features · EF2", "1", "2"),
            ("Media · b.jpg", None, "listed"),
        },
        ("article", "A"): {("Prices · net list", "10 EUR per 1 C62", "10.50 EUR per 1 C62")},
    }


def test_changes_are_paged_and_filtered(acme, pool):
    acme.publish(catalogue(*(article(f"A{index}") for index in range(30))))
    dearer = (article(f"A{index}", prices=price("11")) for index in range(2, 30))
    provision = acme.submit(catalogue(article("A1", text="Elbow"), *dearer))

    def numbers(**filters):
        return [one.number for one in changes(pool, provision, **filters).items]

    assert numbers(change="removed") == ["A0"]
    assert numbers(field="texts.en") == numbers(q="elbow") == ["P-A1", "A1"]
    assert numbers(kind="product") == ["P-A0", "P-A1"]
    assert numbers(field="prices", after=changes(pool, provision, field="prices").next) == [
        "A27",
        "A28",
        "A29",
    ]
