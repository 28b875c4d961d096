import pytest
from sqlalchemy import update

from datapool.accounts import users
from datapool.accounts.actors import COMMAND_LINE
from datapool.database import now
from datapool.formats.parameters import Parameters
from datapool.provisions import answers, lane, preferences
from datapool.provisions.models import Mail, Provision
from datapool.reports import emails, outbox
from datapool.validators.framework import Answer
from tests.catalogues import article, catalogue, price
from tests.reports.inbox import Inbox
from tests.support import disk_is_full


@pytest.fixture
def stopped_inbox(configure, free_port):
    configure(smtp_url=f"smtp://127.0.0.1:{free_port}")
    inbox = Inbox(free_port)
    yield inbox
    inbox.server.stop()


@pytest.fixture
def inbox(stopped_inbox):
    stopped_inbox.server.start()
    return stopped_inbox


def member(pool, name, role):
    address = f"{name}@acme.example"
    password = users.add_user(pool, COMMAND_LINE, address, role, "acme")
    return users.actor_of(users.sign_in(pool, address, password))


def test_the_report_reaches_the_uploader_and_the_reviewers_as_text_and_html(acme, pool, inbox):
    member(pool, "reviewer", "reviewer")
    content = catalogue(article("&lt;b&gt;é", gtin="4006381333932"), article("B"))
    provision = acme.submit(
        content, actor=member(pool, "uploader", "uploader"), name="new\r\nBcc: x@example.org.xml"
    )

    outbox.send_due(pool)

    ((recipients, message),) = inbox.messages
    assert recipients == ["uploader@acme.example", "reviewer@acme.example"]
    assert (
        message["Subject"]
        == f"[acme] Provision {provision.id} is ready for review: newBcc: x@example.org.xml"
    )
    text, html = (message.get_body(kind).get_content() for kind in ("plain", "html"))
    assert "Articles: 2 new, 0 changed, 0 unchanged, 0 removed, 0 refused" in text
    assert "<b>é, line 5: The last digit should be 1" in text
    assert "&lt;b&gt;é" in html
    assert "link=" not in text + html
    assert all(f"/provisions/{provision.id}" in part for part in (text, html))


def test_without_an_uploader_the_contacts_hear_of_each_outcome(acme, pool, inbox):
    acme.publish(catalogue(article("A")))
    acme.reject(acme.submit(catalogue(article("A"))))
    acme.submit("%PDF-1.7")

    outbox.send_due(pool)

    assert [recipients for recipients, _ in inbox.messages] == [["data@acme.example"]] * 5
    bodies = [message.get_body("plain").get_content() for _, message in inbox.messages]
    for body, expected in zip(
        bodies, ["ready", "is published", "ready", "Not this one.", "a PDF document"], strict=True
    ):
        assert expected in body


def test_mail_that_cannot_be_sent_is_tried_again_and_sent_once(acme, pool, stopped_inbox):
    provision = acme.submit(catalogue(article("A")))
    outbox.send_due(pool)
    (mail,) = outbox.mailbox(pool, COMMAND_LINE)
    assert (provision.state, mail.sent_at, "refused" in mail.error, mail.due_at > now()) == (
        "staged",
        None,
        True,
        True,
    )

    stopped_inbox.server.start()
    with pool.transaction() as session:
        session.execute(update(Mail).values(due_at=now()))
    outbox.send_due(pool)
    outbox.send_due(pool)

    assert len(stopped_inbox.messages) == 1


def test_an_outage_uses_up_no_retry_and_leaves_no_mail_half_written(acme, pool, inbox, monkeypatch):
    acme.submit(catalogue(article("A")))
    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(emails, "_templates", disk_is_full)
        outbox.send_due(pool)

    outbox.send_due(pool)

    [mail] = outbox.mailbox(pool, COMMAND_LINE)
    assert (mail.attempts, len(inbox.messages), "/provisions/" in mail.text) == (1, 1, True)


def test_a_mistake_in_writing_a_mail_sends_no_empty_one(acme, pool, inbox, monkeypatch):
    acme.submit(catalogue(article("A")))
    monkeypatch.setattr(emails, "_templates", None)
    for _ in range(2):
        outbox.send_due(pool)
        with pool.transaction() as session:
            session.execute(update(Mail).values(due_at=now()))

    assert inbox.messages == []


def test_a_password_is_not_sent_to_a_server_without_tls(acme, pool, inbox, configure, free_port):
    configure(smtp_url=f"smtp://pool:secret@127.0.0.1:{free_port}")
    acme.submit(catalogue(article("A")))

    outbox.send_due(pool)

    assert (inbox.messages, "STARTTLS" in outbox.mailbox(pool, COMMAND_LINE)[0].error) == ([], True)


def test_without_smtp_mail_stays_in_the_mailbox(acme, pool):
    acme.submit(catalogue(article("A")))

    outbox.send_due(pool)

    (mail,) = outbox.mailbox(pool, COMMAND_LINE)
    assert (mail.due_at, mail.sent_at, "ready for review" in mail.text) == (None, None, True)


def newest_mail(pool):
    outbox.send_due(pool)
    return outbox.mailbox(pool, COMMAND_LINE)[0]


def test_the_reminder_of_a_waiting_provision_repeats_its_open_questions(acme, pool):
    acme.publish(catalogue(article("A")))
    provision = acme.submit(catalogue(article("A", prices=price("1000"), unit="heap")))
    acme.answer(provision, "unknown-value", "keep")
    with pool.transaction() as session:
        session.execute(update(Provision).values(state_since=now() - lane.REMIND_AFTER))
    acme.settle(provision)

    mail = newest_mail(pool)

    assert "still has questions" in mail.subject
    assert "check=price-jump&choice=accept&link=" in mail.text
    assert "check=unknown-value" not in mail.text and "The answer was “keep”" in mail.text


def test_a_mail_is_not_written_while_its_provision_is_staged_again(acme, pool):
    provision = acme.submit(catalogue(article("A", text="One"), article("A"), article("B", unit="heap")))
    answers.answer(pool, COMMAND_LINE, provision.id, None, "conflicting-duplicates", Answer("last"))
    assert not outbox.is_due(pool)

    acme.settle(provision)

    assert "check=unknown-value&choice=map" in newest_mail(pool).text


def test_what_is_published_automatically_is_mailed_with_its_whole_report(acme, pool):
    preferences.allow_automatic_publishing(pool, member(pool, "reviewer", "reviewer"), "acme", True)
    automatic = Parameters(publish_automatically=True, error_threshold=0, description="<i>Spring")
    preferences.set_channel(pool, COMMAND_LINE, "acme", "default", automatic)
    acme.submit(catalogue(article("A", gtin="4006381333932")))

    mail = newest_mail(pool)

    for part in (mail.text, mail.html):
        assert all(said in part for said in ("published automatically", "should be 1", "Quality score"))
    assert "&lt;i&gt;Spring" in mail.html
