"""A supplier's settings, the check catalogue and the dry run."""

import io

from datapool.accounts.actors import COMMAND_LINE
from datapool.plans.model import Rows
from datapool.provisions import preferences, queries
from datapool.validators.framework import CHECKS
from datapool.web import uploads
from tests.catalogues import article, catalogue, price
from tests.planning import Custom, column, plan

SETTINGS = "/suppliers/acme/settings"


def costing(amount):
    return catalogue(article("A", prices=price(amount)))


def dry_run(visitor, content, supplier="acme"):
    return visitor.post("/dry-run", supplier=supplier, file=(io.BytesIO(content.encode()), "try.xml"))


def test_a_remembered_choice_is_listed_until_it_is_asked_again(acme, uploader):
    acme.publish(costing("10"))
    acme.approve(acme.answer(acme.submit(costing("1000")), "price-jump", "keep", remember=True))
    assert "Prices jump keep" in uploader.text("/settings")
    assert "The pool asks every question" in uploader.act(f"{SETTINGS}/forget", check="price-jump")
    assert acme.submit(costing("1000")).state == "waiting"


def test_a_threshold_decides_what_is_asked(acme, reviewer):
    acme.publish(costing("10"))
    assert "A threshold is wrong" in reviewer.act(f"{SETTINGS}/thresholds", removal_share="101")
    reviewer.act(f"{SETTINGS}/thresholds", price_jump="5")
    assert acme.submit(costing("11")).summary.questions == {"price-jump": 1}


def test_each_setting_is_for_its_own_roles(operator, uploader, outsider, consumer):
    form = {"allowed": "true", "channel": "default", "check": "price-jump"}
    for action, expected in {
        "forget": [303, 303, 404, 403],
        "thresholds": [303, 403, 404, 403],
        "channel": [303, 403, 404, 403],
        "automatic": [403, 403, 404, 403],
    }.items():
        cast = (operator, uploader, outsider, consumer)
        assert [one.post(f"{SETTINGS}/{action}", **form).status_code for one in cast] == expected, action


def test_a_report_says_why_it_was_not_published_automatically_or_that_it_was(pool, acme, reviewer):
    form = {"channel": "default", "automatic": "true", "addresses": "A@acme.example;\r\nb@acme.example"}
    refused = reviewer.post(f"{SETTINGS}/channel", **form)
    assert "needs an error threshold" in refused.text and "A@acme.example" in refused.text
    reviewer.act(f"{SETTINGS}/channel", **form, error_threshold="0", language="nl")
    saved = preferences.parameters_of(preferences.channels(pool, COMMAND_LINE, "acme")[0])
    assert (saved.report_addresses, saved.report_language) == (["a@acme.example", "b@acme.example"], "nl")
    reviewer.act(f"{SETTINGS}/channel", **form, error_threshold="0", language="en")

    held = acme.submit(costing("10"))
    assert "not published automatically. No reviewer" in reviewer.text(f"/provisions/{held.id}")
    acme.reject(held)
    reviewer.act(f"{SETTINGS}/automatic", allowed="true")
    assert "was approved automatically" in reviewer.text(f"/provisions/{acme.submit(costing('10')).id}")


def test_everyone_reads_the_checks_and_the_operator_weighs_them(operator, consumer, uploader):
    assert sorted(consumer.page("/checks").xpath("//tr/@id")) == sorted(CHECKS)
    form = {"check": "gtin-check-digit", "severity": "error"}
    assert uploader.post("/checks", **form).status_code == 403
    operator.act("/checks", **form)
    [row] = consumer.texts("/checks", "//tr[@id='gtin-check-digit']")
    assert row.endswith("error The usual severity is warning.")
    assert "would be refused" in dry_run(uploader, catalogue(article("A", gtin="4006381333932"))).text


def test_a_dry_run_shows_findings_and_keeps_nothing(pool, uploader, rival):
    before = set(pool.settings.home.glob("uploads/*"))
    assert (
        "The last digit should be 1" in dry_run(uploader, catalogue(article("A", gtin="4006381333932"))).text
    )
    assert "would fail" in dry_run(uploader, "%PDF-1.7").text
    assert dry_run(uploader, costing("1"), "rival").status_code == 404
    assert queries.list_provisions(pool, COMMAND_LINE) == []
    assert set(pool.settings.home.glob("uploads/*")) == before


def test_a_file_too_large_for_a_dry_run_is_sent_to_the_command(uploader, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_DRY_RUN_BYTES", 100)
    response = dry_run(uploader, costing("1"))
    assert (response.status_code, "datapool check" in response.text) == (413, True)


def test_a_dry_run_reads_a_file_as_its_channel_does(acme, uploader):
    file = "number,text,gtin\nA,One,4006381333932\nB,Heading,\n"
    Custom(acme).save(file, plan(column("gtin", "gtin"), rows=Rows(filter='number == "B"')))

    page = uploader.post(
        "/dry-run", supplier="acme", channel="erp", file=(io.BytesIO(file.encode()), "a.csv")
    )

    assert "The last digit should be 1" in page.text and "stay as they are: 1." in page.text
    assert ">erp</option>" in uploader.get("/dry-run").text
