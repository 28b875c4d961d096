import itertools
import threading
from datetime import timedelta
from types import SimpleNamespace

import pytest
from sqlalchemy import text

from datapool.accounts.actors import COMMAND_LINE, Actor
from datapool.consumers import grants
from datapool.consumers.changes import ChangeFilter, current_cursor
from datapool.database import now
from datapool.errors import Conflict, PoolError
from datapool.outbound import calls, guard
from datapool.provisions import suspension
from datapool.provisions.models import Mail
from datapool.service.jobs import CREWS
from datapool.webhooks import managing, messages, sending
from tests.catalogues import article, catalogue, delete, gtin, price, update
from tests.consumers.following import master, priced, replay
from tests.remotes import run_due
from tests.webhooks.receiving import Subscriber


@pytest.fixture
def server(start_server):
    return start_server("https")


@pytest.fixture
def shop(pool, server):
    return Subscriber(pool, server, kinds=["article"])


def mails(pool):
    with pool.transaction() as session:
        return session.query(Mail).filter_by(event="notice").all()


def test_a_consumer_that_follows_only_webhooks_ends_with_a_copy_of_master(pool, acme, rival, server):
    acme.publish(catalogue(*(article(number, gtin=gtin(ord(number))) for number in "ABC"), priced("D")))
    shop = Subscriber(pool, server, start="everything", batch_size=3)
    answers = itertools.cycle([204, 500, 204, 204])
    shop.status = lambda: next(answers)
    renumbered = catalogue(*(article(f"{one}2", gtin=gtin(ord(one)), part=f"P-{one}") for one in "ABC"))
    for step in (
        lambda: rival.publish(catalogue(article("R"))),
        lambda: acme.publish(update(delete("B"), article("E"))),
        lambda: grants.set_grant(pool, COMMAND_LINE, "acme", shop.actor.consumer_id, prices=True),
        lambda: acme.publish(renumbered),
        lambda: acme.publish(update(priced("D", "12"))),
        lambda: grants.set_visibility(pool, COMMAND_LINE, "rival", named_only=True),
    ):
        run_due(pool, "webhooks")
        step()
        assert pool.queue("webhooks").count, "the worker is woken"
        shop.do(managing.resume)
        pool.queue("webhooks").empty()
    while run_due(pool, "webhooks") or shop.webhook.failures:
        shop.do(managing.resume)

    replay(copy := {}, shop.taken)
    assert copy == master(pool, shop.actor)
    assert {change["change"] for change in shop.taken} == {"new", "changed", "expired", "removed", "reset"}
    assert max(shop.batch_sizes()) == 3


def test_only_what_the_filter_and_the_owner_allow_is_sent(pool, acme, rival, server):
    acme.publish(catalogue(article("A"), article("B")))
    shop = Subscriber(pool, server, suppliers=["acme"], kinds=["article"], fields=["prices"])
    own = Subscriber(pool, server, "own", actor=Actor("admin", "administrator", rival.id), kinds=["article"])
    rival.publish(catalogue(priced("R", "10", "7.77")))
    acme.publish(catalogue(article("A", text="Renamed"), article("B", prices=price("11"))))
    assert (shop.news(), shop.batch_sizes()) == (["changed B"], [1])
    assert own.news() == ["new R"]
    assert b'"7.77"' in own.messages[0][1]

    suspension.suspend(pool, COMMAND_LINE, "rival")
    acme.publish(update(article("A")))
    assert sending.unattended(pool) == [shop.id]


def test_a_retry_is_the_same_message_until_access_changes(pool, acme, shop):
    grants.set_grant(pool, COMMAND_LINE, "acme", shop.actor.consumer_id, prices=True)
    shop.status = lambda: 503
    acme.publish(catalogue(priced("A", "10", "7.77")))
    shop.news()
    acme.publish(update(article("B")))
    shop.news()
    assert shop.messages[0] == shop.messages[1]

    grants.set_grant(pool, COMMAND_LINE, "acme", shop.actor.consumer_id)
    shop.status = lambda: 204
    assert shop.news() == ["reset acme", "new A", "new B"]
    assert [b'"7.77"' in body for _, body in shop.messages] == [True, True, False, False]
    assert len({message_id for message_id, _ in shop.messages}) == 3


def test_it_backs_off_is_suspended_with_a_mail_and_resumes_without_loss(pool, acme, shop, monkeypatch):
    monkeypatch.setattr(messages, "LOGGED_ATTEMPTS", 4)
    shop.status = lambda: 500
    acme.publish(catalogue(article("A")))
    for wait in sending.RETRY_WAITS:
        before = now()
        shop.news()
        assert before + wait <= shop.webhook.due_at <= now() + wait
    assert sum(sending.RETRY_WAITS, timedelta()) > timedelta(hours=23)
    assert (shop.webhook.state, mails(pool)) == ("failing", [])
    shop.news()
    acme.publish(update(article("B")))
    shop.news()
    [mail] = mails(pool)
    assert (shop.webhook.state, len(shop.messages), mail.recipients) == ("suspended", 9, ["it@shop.example"])
    assert "answered 500 Internal Server Error" in mail.text

    shop.status = lambda: 204
    shop.do(managing.resume)
    assert (shop.news(), shop.webhook.state) == (["new A", "new B"], "active")
    assert [one.status for one in shop.do(managing.delivery_log)] == [204, 204, 500, 500]


def test_a_receiver_that_is_gone_suspends_at_once_and_a_redirect_is_not_followed(pool, acme, server, shop):
    server.routes["/shop"] = lambda request: request.answer(307, Location="/elsewhere")
    acme.publish(catalogue(article("A")))
    shop.news()
    assert (shop.webhook.state, len(server.requests)) == ("failing", 1)
    server.routes["/shop"] = lambda request: request.answer(410)
    shop.news()
    assert (shop.webhook.state, len(mails(pool))) == ("suspended", 1)


def test_a_cursor_that_is_gone_suspends_until_it_is_started_again(pool, acme, shop):
    acme.publish(catalogue(article("A")))
    with pool.engine.begin() as connection:
        connection.execute(text("UPDATE positions SET horizon = true"))
    assert (shop.news(), shop.webhook.state) == ([], "suspended")
    assert "Start it again" in mails(pool)[0].text
    shop.do(managing.resume, "everything")
    assert shop.news() == ["new A"]


def test_a_batch_is_bounded_in_bytes_and_a_larger_record_goes_alone(pool, acme, shop, monkeypatch):
    monkeypatch.setattr(sending, "MAX_BATCH_BYTES", 1500)
    acme.publish(catalogue(article("A"), article("B"), article("C", text="long " * 300), article("D")))
    assert (shop.news(), shop.batch_sizes()) == (["new A", "new B", "new C", "new D"], [2, 1, 1])


def test_a_restart_or_a_deletion_during_a_delivery_stands(pool, acme, shop):
    cursor = current_cursor(pool, shop.actor)
    acme.publish(catalogue(article("A")))
    assert shop.news() == ["new A"]
    acme.publish(update(article("B")))
    meanwhile = [lambda: shop.do(managing.delete_webhook), lambda: shop.do(managing.resume, cursor)]
    shop.status = lambda: meanwhile.pop()() or 204
    assert shop.news() == ["new B", "new A", "new B"]
    assert managing.list_webhooks(pool, shop.actor) == []


def test_a_slow_receiver_delays_no_provision_and_no_other_webhook(pool, acme, server, shop):
    quick = Subscriber(pool, server, "quick", kinds=["article"])
    reached, released, done = threading.Event(), threading.Event(), threading.Semaphore(0)
    shop.status = lambda: reached.set() or (released.wait(20) and 204)
    acme.publish(catalogue(article("A")))

    CREWS["webhooks"].start(pool, when_done=done.release)
    assert reached.wait(20) and done.acquire(timeout=20)
    assert acme.publish(update(article("B"))).state == "published"
    sending.send_due(pool, shop.id)  # as a second worker would
    run_due(pool, "webhooks")
    assert (len(quick.taken), len(shop.messages), shop.taken) == (2, 1, [])
    released.set()
    assert done.acquire(timeout=20)
    assert shop.news() == ["new A", "new B"]


def test_private_addresses_are_refused_and_a_silent_receiver_is_given_up(
    pool, configure, server, shop, monkeypatch
):
    monkeypatch.setattr(messages, "ANSWER_SECONDS", 0.3)
    # A second passes once the receiver has the message, and none while a busy machine connects.
    for module in (calls, guard):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: len(server.requests)))
    released = threading.Event()
    shop.status = lambda: released.wait(20) and 500
    assert shop.do(managing.send_test).error == "127.0.0.1 took too long."
    released.set()

    configure(allowed_networks="")
    assert "not a public address" in shop.do(managing.send_test).error
    shop.do(managing.change_webhook, f"http://127.0.0.1:{server.port}/shop", None, None)
    assert "Use https://" in shop.do(managing.send_test).error
    assert (len(server.requests), shop.webhook.state) == (1, "active")


def test_what_could_never_work_is_refused(pool, acme, shop):
    grants.set_visibility(pool, COMMAND_LINE, "acme", named_only=True)

    def add(url="https://shop.invalid/", start="now", **only):
        return managing.add_webhook(pool, shop.actor, url, ChangeFilter(**only), start)

    for wrong, message in (
        ({"url": "ftp://127.0.0.1/"}, "must start with https://"),
        ({"suppliers": ["acme"]}, "no supplier acme"),
        ({"fields": ["colour"]}, "no field colour"),
        ({"start": "yesterday"}, "not valid"),
    ):
        with pytest.raises(PoolError, match=message):
            add(**wrong)
    for _ in range(managing.MAX_WEBHOOKS - 1):
        add()
    with pytest.raises(Conflict, match="at most 10"):
        add()
    assert CREWS["webhooks"].size > managing.MAX_WEBHOOKS
