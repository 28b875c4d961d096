from datapool.accounts.actors import COMMAND_LINE
from datapool.provisions.queries import list_provisions
from tests.catalogues import article, catalogue

PAGE = "/suppliers/acme/attributes"


def test_a_reviewer_adds_a_rule_and_sees_it_by_caption(acme, reviewer, consumer):
    acme.publish(catalogue(article("A")))
    refused = reviewer.post(PAGE, name="made", type="boolean", rule="manufacturr == 1")
    assert refused.status_code == 422
    assert "the nearest is manufacturer" in refused.text
    assert "manufacturr == 1</textarea>" in refused.text

    saved = reviewer.post(
        PAGE, name="made", caption="<Own> make", type="boolean", rule='manufacturer == "Us"'
    )
    provision = acme.settle(list_provisions(acme.pool, COMMAND_LINE)[0])

    for tab in ("statistics", "review", "history"):
        assert "Changed attributes" in reviewer.text(f"{saved.location}/{tab}")
    assert reviewer.texts(f"{saved.location}/changes", "//details//tbody/tr") == [
        "Attributes · <Own> make no"
    ]
    acme.approve(provision)
    assert "<Own> make" in consumer.text(f"/products/{acme.products()['P-A']['id']}")


def test_retyping_what_a_rule_reads_asks_first(reviewer):
    reviewer.act(PAGE, name="mass", type="text")
    reviewer.act(PAGE, name="title", rule="{mass} kg")

    asked = reviewer.post(f"{PAGE}/mass", type="number")

    assert (asked.status_code, "The rule of title" in asked.text) == (409, True)
    assert "Number" in reviewer.act(f"{PAGE}/mass", type="number", force="true")
    assert "Nothing is changed" in reviewer.act(f"{PAGE}/mass/delete", force="true")
    assert "title is deleted" in reviewer.act(f"{PAGE}/title/delete")
