"""Invitations, resets and the first operator. Mail goes to a real SMTP server."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import text, update

from datapool.accounts import first_operator, password_links, users
from datapool.accounts.actors import COMMAND_LINE
from datapool.accounts.models import PasswordLink
from datapool.database import Base, now
from datapool.errors import BadLink
from datapool.reports import invitations, outbox
from datapool.web import create_app, passwords
from tests.reports.inbox import Inbox
from tests.web.conftest import Visitor

NEW = {"new": "a long enough phrase", "repeated": "a long enough phrase"}
INVITEE = "new@acme.example"


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(passwords, "RESET_SECONDS", 0)


@pytest.fixture
def mailed(pool, configure, free_port):
    """Sends what is due, and gives the links of all mail so far."""
    configure(smtp_url=f"smtp://127.0.0.1:{free_port}", public_url="http://pool.example")
    inbox = Inbox(free_port)
    inbox.server.start()

    def links():
        outbox.send_due(pool)
        found = []
        for _, message in inbox.messages:
            found += re.findall(
                r"http://pool\.example(/password\S+)", message.get_body("plain").get_content()
            )
            assert f'href="http://pool.example{found[-1]}"' in message.get_body("html").get_content()
        return found

    yield links
    inbox.server.stop()


def all_rows(pool):
    with pool.engine.connect() as connection:
        return str([connection.execute(text(f"TABLE {name}")).all() for name in Base.metadata.tables])


def test_an_invitation_works_once_and_its_link_is_kept_nowhere(
    pool, administrator, operator, stranger, mailed
):
    assert "on its way" in administrator.act("/suppliers/acme/people", email=INVITEE, role="reviewer")
    assert stranger.post("/sign-in", email=INVITEE, password="").status_code == 422
    [link] = mailed()
    before, secret = all_rows(pool), link.rpartition(".")[2]
    assert stranger.get(link).headers["Referrer-Policy"] == "strict-origin"
    assert all_rows(pool) == before and secret not in before
    mail = f"/mailbox/{outbox.mailbox(pool, COMMAND_LINE)[0].id}"
    assert secret not in operator.get(mail).text + operator.get(f"{mail}/html").text

    assert "at least 12" in stranger.post(link, new="short", repeated="short").text
    assert stranger.post(link[:-3], **NEW).status_code == 403
    assert "signed in" in stranger.act(link, **NEW)

    assert f"{INVITEE} · reviewer" in stranger.text("/account")
    assert (stranger.get(link).status_code, stranger.post(link, **NEW).status_code) == (403, 403)


def test_without_smtp_the_inviter_is_told_and_the_operator_has_the_link(
    pool, administrator, operator, stranger
):
    assert "operator's mailbox" in administrator.act("/suppliers/acme/people", email=INVITEE, role="uploader")
    outbox.send_due(pool)
    mail = f"/mailbox/{outbox.mailbox(pool, COMMAND_LINE)[0].id}"
    [link] = operator.page(mail).xpath("//input[@id='link']/@value")
    assert link.rpartition(".")[2] not in all_rows(pool)
    assert "signed in" in stranger.act(link.removeprefix(pool.settings.url), **NEW)
    assert link not in operator.get(mail).text


def test_a_reset_ends_the_sessions_and_the_other_links(pool, consumer, stranger, mailed):
    for _ in range(2):
        stranger.post("/forgot-password", {"X-Forwarded-Host": "other.example"}, email=consumer.email)
    first, second = mailed()
    assert consumer.get("/account").status_code == 200
    stranger.act(first, **NEW)
    assert (consumer.get("/account").status_code, stranger.get(second).status_code) == (302, 403)
    assert users.sign_in(pool, consumer.email, NEW["new"])


def test_the_reset_form_gives_no_account_away_and_is_limited(consumer, stranger, mailed):
    answers = {stranger.act("/forgot-password", email=one) for one in [consumer.email, "no@body.example"] * 5}
    assert (len(answers), len(mailed())) == (1, 3)
    assert stranger.post("/forgot-password", email="any@body.example").status_code == 429


def test_a_link_expires_and_one_that_has_ended_is_not_sent(pool, operator, stranger, mailed):
    operator.act("/operators", email=INVITEE)
    [link] = mailed()
    operator.act("/people/link", email=INVITEE)
    with pool.transaction() as session:
        session.execute(update(PasswordLink).values(expires_at=now() - timedelta(seconds=1)))
    assert stranger.post(link, **NEW).status_code == 403
    assert mailed() == [link]


def test_of_those_who_use_a_link_at_once_one_wins(app, pool, mailed):
    invitations.invite(pool, COMMAND_LINE, INVITEE, "operator")
    link = mailed()[0].partition("=")[2]
    with ThreadPoolExecutor(4) as threads:
        tries = [threads.submit(password_links.choose_password, pool, link, NEW["new"]) for _ in range(4)]
    assert [type(one.exception()) for one in tries if one.exception()] == [BadLink] * 3


def test_only_the_printed_link_claims_a_new_pool_and_only_once(app, pool, stranger):
    first, second = (first_operator.set_up_url(pool).removeprefix(pool.settings.url) for _ in range(2))
    for without in ("/set-up", "/set-up?link=wrong"):
        assert stranger.post(without, email="op@pool.example", **NEW).status_code == 403
    assert stranger.get(first).status_code == 200 and first_operator.is_needed(pool)

    assert "No suppliers yet" in stranger.act(first, email="op@pool.example", **NEW)

    for link in (first, second):
        assert Visitor(app, pool).post(link, email="late@pool.example", **NEW).status_code == 403
    assert first_operator.set_up_url(pool) is None


@pytest.mark.parametrize(("proxies", "for_another_client"), [(0, 429), (1, 303)])
def test_only_a_trusted_proxy_tells_its_clients_apart(pool, configure, consumer, proxies, for_another_client):
    configure(trusted_proxies=proxies)
    visitor = Visitor(create_app(pool), pool)

    def attempt(forwarded, password):
        headers = {"X-Forwarded-For": forwarded}
        return visitor.post("/sign-in", headers, email=consumer.email, password=password).status_code

    assert [attempt(f"198.51.100.{n}, 192.0.2.1", "wrong") for n in range(11)] == [422] * 10 + [429]
    assert attempt("192.0.2.2", consumer.password) == for_another_client
