"""A provision's page, and the decisions on it."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from datapool.accounts.actors import COMMAND_LINE
from datapool.formats.parameters import Parameters
from datapool.provisions import lane, preferences
from datapool.reports import outbox
from tests.catalogues import article, catalogue, features, gtin, price
from tests.support import disk_is_full

STEPS = "//ol[@class='stepper']/li"
CHANGED = "//details[contains(@class, 'change')]/summary/b"


@pytest.fixture
def staged(acme):
    """A's price rises, B goes, and C is new, with a wrong GTIN."""
    acme.publish(catalogue(article("A", gtin=gtin(1)), article("B", gtin=gtin(2))))
    return acme.submit(
        catalogue(article("A", gtin=gtin(1), prices=price("12.5")), article("C", gtin="12345678"))
    )


@pytest.fixture
def path(staged):
    return f"/provisions/{staged.id}"


def tick_both(reviewer, path):
    for subject in ("statistics", "reviews"):
        reviewer.act(f"{path}/tick", run=1, subject=subject)


def test_counts_link_to_their_changes(reviewer, path):
    links = {
        link.text_content(): link.get("href")
        for link in reviewer.page(path).xpath("//div[@class='counts']/a")
    }
    assert {text: reviewer.texts(url, CHANGED) for text, url in links.items()} == {
        "1 new products": ["Product P-C"],
        "1 expired products": ["Product P-B"],
        "1 new articles": ["Article C"],
        "1 changed articles": ["Article A"],
        "1 removed articles": ["Article B"],
    }


def test_fill_rates_mark_falls_and_hide_full_fields_until_asked(reviewer, path):
    rows = "//section[@id='articles']//tbody/tr"
    assert reviewer.texts(path, rows) == ["GTIN falls 100%2 of 2 50%1 of 2"]
    assert "Number 100%2 of 2 100%2 of 2" in reviewer.texts(f"{path}?all_fields=1", rows)


def test_the_review_shows_the_first_250_messages_of_a_check(acme, reviewer):
    provision = acme.submit(catalogue(*(article(f"N{n}", gtin="12345678") for n in range(260))))
    path = f"/provisions/{provision.id}/review"
    rows = reviewer.texts(path, "//section[@id='gtin-check-digit']//tbody/tr")
    assert len(rows) == 250
    assert rows[0].startswith("N0 ") and rows[0].endswith("12345678 5")
    assert "260 findings What to do:" in reviewer.text(path)


def test_changes_show_old_beside_new_and_can_be_filtered(reviewer, path):
    assert reviewer.texts(f"{path}/changes?field=prices", "//del|//ins") == [
        "10 EUR per 1 C62",
        "12.50 EUR per 1 C62",
    ]
    assert "No change matches" in reviewer.text(f"{path}/changes?q=absent")


def test_paging_keeps_the_filters(acme, reviewer):
    provision = acme.submit(catalogue(*(article(f"N{n}") for n in range(30))))
    first = f"/provisions/{provision.id}/changes?kind=article"
    [second] = reviewer.page(first).xpath("//a[@rel='next']/@href")
    assert reviewer.texts(first, CHANGED) + reviewer.texts(second, CHANGED) == [
        f"Article N{n}" for n in range(30)
    ]


def test_approving_takes_both_ticks(acme, reviewer, staged, path):
    disabled = "//button[.='Approve data'][@disabled]"
    assert reviewer.email in reviewer.act(f"{path}/tick", run=1, subject="statistics")
    assert reviewer.page(path).xpath(disabled)
    assert "Tick the reviews before approving" in reviewer.act(f"{path}/approve", run=1, when="now")
    tick_both(reviewer, path)
    assert not reviewer.page(path).xpath(disabled)
    assert "Publishing" in reviewer.act(f"{path}/approve", run=1, when="now")
    assert acme.settle(staged).state == "published"
    assert f"Approved {reviewer.email}" in reviewer.text(f"{path}/history")


def test_a_tick_can_be_taken_back(reviewer, path):
    tick_both(reviewer, path)
    form = reviewer.page(f"{path}/review").xpath("//form[input[@value='reviews']]")[0]
    assert reviewer.client.post(form.action, data=dict(form.fields)).location == f"{path}/review#decision"
    assert reviewer.page(path).xpath("//button[@role='checkbox']/@aria-checked") == ["true", "false"]


def test_a_form_of_another_run_is_refused(acme, reviewer, staged, path):
    tick_both(reviewer, path)
    for action in ("tick", "approve", "reject"):
        assert "staged again" in reviewer.act(
            f"{path}/{action}", run=0, subject="reviews", when="now", reason="No."
        )
    assert reviewer.post(f"{path}/approve", when="now").status_code == 400
    assert acme.settle(staged).state == "staged"


def test_a_moment_of_publishing_is_in_the_pools_time_zone(acme, configure, reviewer, staged, path):
    zone = ZoneInfo("Asia/Tokyo")
    configure(time_zone=zone, publish_first="tomorrow")
    assert reviewer.page(path).xpath("//input[@name='when']/@value") == ["tomorrow", "now", "moment"]
    tick_both(reviewer, path)
    for wrong, says in (("", "must be a date and time"), ("2000-01-01T00:00", "Choose a moment")):
        assert says in reviewer.act(f"{path}/approve", run=1, when="moment", moment=wrong)
    moment = datetime.now(zone).replace(hour=9, minute=30, second=0, microsecond=0) + timedelta(days=3)
    page = reviewer.act(f"{path}/approve", run=1, when="moment", moment=f"{moment:%Y-%m-%dT%H:%M}")
    assert f"Will be published on {moment.day} {moment:%b %Y}, 09:30" in page
    assert acme.settle(staged).publish_at == moment


def test_rejecting_takes_a_reason(reviewer, uploader, path):
    assert "Say why" in reviewer.act(f"{path}/reject", run=1, reason=" ")
    reviewer.act(f"{path}/reject", run=1, reason="Prices are <b>wrong</b>.")
    assert f"Prices are <b>wrong</b>. By {reviewer.email}" in uploader.text(path)
    assert [step.split()[0] for step in uploader.texts(path, STEPS)] == [
        "Queued",
        "Processing",
        "Staged",
        "Rejected",
    ]


def test_a_queued_provision_says_what_it_waits_for(acme, uploader, staged, path):
    queued = acme.submit(catalogue(article("D")))
    assert f"Waiting for provision {staged.id}, which is staged" in uploader.text(
        f"/provisions/{queued.id}/changes"
    )
    assert uploader.get(f"/provisions/{queued.id}/progress").json["activity"]["waits_for"] == staged.id
    assert "Approve data" not in uploader.text(path)
    assert "Withdrawn" in uploader.act(f"{path}/withdraw")
    acme.as_delivered(queued)
    assert uploader.get(f"/provisions/{queued.id}/progress").json == {"state": "staged", "activity": None}


def test_restore_opens_the_provision_that_reverses_it(acme, reviewer, staged, path):
    acme.approve(staged)
    restoring = reviewer.post(f"{path}/restore").location
    acme.settle(staged)
    assert reviewer.texts(f"{restoring}/changes?change=removed", CHANGED) == ["Article C"]
    assert f"Reverses provision {staged.id}" in reviewer.text(f"{restoring}/history")
    assert reviewer.get(f"{restoring}/file").status_code == 404


def test_a_failed_provision_names_cause_line_and_remedy(acme, uploader):
    provision = acme.submit(catalogue(article("A"), article("B", text="<open>")))
    [failure] = uploader.texts(f"/provisions/{provision.id}", "//section[contains(@class, 'failed')]")
    assert "cannot be read" in failure and "line 6" in failure.lower() and "What to do:" in failure


def test_the_list_is_filtered_and_paged(acme, rival, operator, staged):
    for _ in range(26):
        rival.upload("x")
    [older] = operator.page("/provisions?supplier=rival").xpath("//a[@rel='next']/@href")
    assert len(operator.texts(older, "//tbody/tr")) == 1
    [row] = operator.texts("/provisions?state=staged", "//tbody/tr")
    assert "Acme Ltd" in row and "1 new, 1 changed, 1 removed" in row


def test_the_mailbox_shows_a_mails_html_in_a_sandbox(pool, operator, staged):
    outbox.send_due(pool)
    newest = f"/mailbox/{outbox.mailbox(pool, COMMAND_LINE)[0].id}"
    assert operator.page("/mailbox").xpath("//tbody//a/@href")[0] == newest
    assert "Articles: 1 new, 1 changed" in operator.text(newest)
    framed = operator.get(operator.page(newest).xpath("//iframe[@sandbox]/@src")[0])
    assert f"Provision {staged.id} is ready for review" in framed.text
    policy = framed.headers["Content-Security-Policy"]
    assert "sandbox" in policy and "script" not in policy


def test_the_report_has_its_charts_and_the_files_own_description(pool, acme, reviewer):
    described = Parameters(generated_by="<ERP> 7", description="Spring prices")
    preferences.set_channel(pool, COMMAND_LINE, "acme", "default", described)
    filled = features({"EF000001": "1", "EF000002": "2"})
    acme.publish(catalogue(article("A", filled)))
    path = f"/provisions/{acme.submit(catalogue(article('A', filled, prices=price('13')))).id}"
    assert reviewer.texts(path, "//*[@id='notes']/p") == [
        "Description: Spring prices",
        "Generated by: <ERP> 7",
    ]
    assert reviewer.page(path).xpath("//*[@id='prices']/svg/@aria-label") == ["From +20% to +50%: 1."]
    assert reviewer.texts(path, "//*[@id='etim']//tbody/tr/*") == [
        "EC000001ETIM 10.0",
        "1",
        "2per product",
        "",
    ]
    assert reviewer.page(path).xpath("//@style") == []


def test_a_stalled_provision_says_what_it_waits_for_and_offers_withdrawal(acme, pool, uploader):
    provision = acme.upload(catalogue(article("A")))
    with pytest.raises(OSError):
        lane.advance(pool, acme.id, disk_is_full)

    shown = uploader.page(f"/provisions/{provision.id}").text_content()

    assert "servers or its disk" in shown and "Withdraw provision" in shown
