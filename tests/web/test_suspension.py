import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import update

from datapool.accounts import companies, ssh_keys, tokens
from datapool.accounts.actors import COMMAND_LINE
from datapool.accounts.machines import actor_by_password, actor_by_ssh_key
from datapool.accounts.models import Supplier
from datapool.accounts.signing import sign_link
from datapool.database import now
from datapool.errors import Suspended
from datapool.provisions import lane, review, suspension
from datapool.provisions.models import SUBJECTS, Provision
from datapool.service.follow import follow
from tests.accounts.keys import KEY, public
from tests.catalogues import article, catalogue


def test_every_way_in_is_shut_until_it_is_resumed(
    pool, acme, operator, reviewer, outsider, consumer, stranger
):
    published = acme.publish(catalogue(article("A")))
    token = tokens.add_token(pool, COMMAND_LINE, supplier="acme")
    ssh_keys.add_ssh_key(pool, COMMAND_LINE, "acme", public(KEY))

    def ways_in():
        return [
            reviewer.get("/provisions").status_code,
            reviewer.api("provisions").status_code,
            stranger.get("/api/v1/provisions", headers={"Authorization": f"Bearer {token}"}).status_code,
            stranger.get(
                f"/provisions/{published.id}?link={sign_link(pool.settings, published.id, 1)}"
            ).status_code,
            bool(actor_by_password(pool, "acme", token, "::1")),
            bool(actor_by_ssh_key(pool, "acme", public(KEY), "::1")),
        ]

    assert "Suspended since" in operator.act("/suppliers/acme/suspend", note="Unpaid")

    assert ways_in() == [302, 403, 403, 403, False, False]
    assert "is suspended" in stranger.post("/sign-in", email=reviewer.email, password=reviewer.password).text
    assert "is suspended" not in stranger.post("/sign-in", email=reviewer.email, password="wrong").text
    assert operator.upload(catalogue(article("B"))).status_code == 403
    with pytest.raises(Suspended):
        acme.restore(published)
    assert len(consumer.api("articles").json["items"]) == 1
    assert outsider.get("/provisions").status_code == 200

    operator.act("/suppliers/acme/resume")
    assert ways_in() == [200, 200, 200, 200, True, True]


def test_nothing_starts_or_is_published_meanwhile(pool, acme):
    approved, queued = (
        acme.submit(catalogue(article("A"))),
        acme.upload(catalogue(article("A"), article("B"))),
    )
    review.approve(pool, COMMAND_LINE, approved.id, None, "now", SUBJECTS)
    suspension.suspend(pool, COMMAND_LINE, "acme")

    assert (follow(pool, COMMAND_LINE, approved.id).state, acme.settle(queued).state) == (
        "approved",
        "queued",
    )
    assert not lane.unattended_lanes(pool)

    suspension.resume(pool, COMMAND_LINE, "acme")
    assert (acme.settle(approved).state, acme.settle(queued).state) == ("published", "staged")


def test_the_pause_does_not_count_towards_a_lapse(pool, acme):
    staged = acme.submit(catalogue(article("A")))
    with pool.transaction() as session:
        session.execute(update(Provision).values(state_since=now() - timedelta(days=32)))
        session.execute(update(Supplier).values(suspended_at=now() - timedelta(days=30)))
    assert acme.settle(staged).state == "staged"
    suspension.resume(pool, COMMAND_LINE, "acme")
    assert (now() - acme.settle(staged).state_since).days == 2


def test_a_publication_under_way_holds_up_a_suspension_but_no_upload(pool, acme):
    with ThreadPoolExecutor(1) as thread, pool.transaction() as publishing:
        assert not companies.is_suspended(publishing, acme.id, hold=True)
        thread.submit(acme.upload, catalogue(article("A"))).result(timeout=30)
        suspending = thread.submit(suspension.suspend, pool, COMMAND_LINE, "acme")
        time.sleep(0.2)
        assert not suspending.done()
    assert companies.get_supplier(pool, COMMAND_LINE, "acme").suspended_at
