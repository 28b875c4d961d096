from datapool.accounts import tokens
from datapool.accounts.actors import COMMAND_LINE
from datapool.reports import outbox
from tests.catalogues import article, catalogue


def sent(pool):
    outbox.send_due(pool)
    return [mail for mail in outbox.mailbox(pool, COMMAND_LINE) if "fault" in mail.subject]


def test_a_report_reaches_its_supplier_alone_and_the_answer_comes_back(
    pool, acme, consumer, uploader, outsider
):
    acme.publish(catalogue(article("A")))
    record_id = acme.articles()["A"]["id"]
    page = f"/articles/{record_id}"
    [form] = consumer.page(page).xpath("//form[@action='/faults']")
    assert "Say what is wrong" in consumer.act("/faults", **{**form.fields, "text": " "})
    assert "has been told" in consumer.act("/faults", **{**form.fields, "text": "<b>Wrong</b>\nunit"})

    [mail] = sent(pool)
    assert (mail.recipients, mail.subject) == (["data@acme.example"], "A fault was reported on article A")
    assert "> <b>Wrong</b>\n> unit" in mail.text and f"{page}#faults" in mail.text and "<b>" not in mail.html
    for path in (page, "/faults", "/faults?state=open"):
        assert "<b>Wrong</b> unit" in uploader.text(path) and consumer.email in uploader.text(path)
    assert "Fault reports 1" in uploader.text("/catalogue")
    assert "Wrong" not in outsider.text("/faults")
    another = {"Authorization": f"Bearer {tokens.add_token(pool, COMMAND_LINE, consumer='another')}"}
    assert consumer.get("/api/v1/faults", headers=another).json["items"] == []

    [action] = uploader.page(page).xpath("//form[contains(@action, 'resolve')]/@action")
    uploader.act(action, text="Mended.")
    assert "resolved already" in uploader.act(action)
    assert [mail.recipients for mail in sent(pool) if "> Mended." in mail.text] == [[consumer.email]]
    assert "Mended." in consumer.text(page) and "Wrong" not in uploader.text("/faults?state=open")
    [listed] = consumer.api(f"faults?record_id={record_id}&state=resolved").json["items"]
    assert (listed["supplier"], listed["number"], listed["answer"]) == ("acme", "A", "Mended.")


def test_a_company_reports_at_most_20_an_hour_to_one_supplier(pool, acme, rival, stranger):
    headers = {"Authorization": f"Bearer {tokens.add_token(pool, COMMAND_LINE, consumer='shop')}"}
    for supplier in (acme, rival):
        supplier.publish(catalogue(article("A")))
    bodies = [{"record_id": one.articles()["A"]["id"], "text": "Wrong"} for one in (acme, rival)]
    replies = [
        stranger.client.post("/api/v1/faults", json=body, headers=headers)
        for body in bodies[:1] * 21 + bodies[1:]
    ]
    assert [one.status_code for one in replies] == [201] * 20 + [429, 201]
    assert len(sent(pool)) == 21
