import multiprocessing
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import select, update
from sqlalchemy.exc import IntegrityError

from datapool.accounts.actors import COMMAND_LINE, Actor
from datapool.database import now
from datapool.errors import Conflict, Forbidden, NotFound, PoolError
from datapool.provisions import lane, queries, review
from datapool.provisions.models import SUBJECTS, Mail, Provision, Publication
from tests.catalogues import article, catalogue
from tests.catalogues import update as mutation
from tests.support import CONSUMER, counts

ONE = catalogue(article("A"))


def person(supplier, name, role="reviewer"):
    return Actor(f"{name}@example.org", role, supplier.id, user_id=1)


def alter(pool, provision, **values):
    with pool.transaction() as session:
        session.execute(update(Provision).filter_by(id=provision.id).values(**values))


def mailed(pool):
    with pool.transaction() as session:
        return list(session.scalars(select(Mail.event).order_by(Mail.id)))


def test_nothing_reaches_master_before_it_is_published(acme, pool):
    provision = acme.submit(ONE)
    assert (provision.state, provision.type, acme.records()) == ("staged", "complete", [])

    provision = acme.approve(provision)

    assert (provision.state, list(acme.articles())) == ("published", ["A"])
    steps = ["queued", "processing", "staged", "ticked", "ticked", "approved", "published"]
    assert [event.action for event in queries.history(pool, provision)] == steps
    assert pool.store.cached(queries.uploaded_file(provision)).read_text() == ONE


def test_later_provisions_wait_in_order_and_are_compared_with_what_came_before(acme, rival, pool):
    first, second, third = (acme.submit(catalogue(article("A", text=text))) for text in ("one", "two", "two"))

    assert [one.state for one in (first, second, third)] == ["staged", "queued", "queued"]
    assert [one.id for one in queries.waits_for(pool, third)] == [first.id, second.id]
    assert rival.submit(ONE).state == "staged"

    acme.approve(first)
    assert counts(acme.settle(second), "article") == {"changed": 1}
    acme.reject(second)
    assert counts(acme.settle(third), "article") == {"changed": 1}


def test_the_schema_lets_one_provision_hold_a_lane(acme, pool):
    acme.submit(ONE)

    with pytest.raises(IntegrityError):
        alter(pool, acme.submit(ONE), state="processing")


@pytest.mark.parametrize("ticks", [[], ["statistics"], ["reviews"]])
def test_approval_needs_both_ticks(acme, pool, ticks):
    provision = acme.submit(ONE)
    for subject in ticks:
        review.tick(pool, COMMAND_LINE, provision.id, 1, subject)

    with pytest.raises(Conflict, match="Tick the"):
        review.approve(pool, COMMAND_LINE, provision.id, 1)


def test_a_tick_says_who_set_it_and_can_be_taken_back(acme, pool):
    provision = acme.submit(ONE)
    for subject in SUBJECTS:
        review.tick(pool, person(acme, "first"), provision.id, 1, subject)

    review.tick(pool, person(acme, "first"), provision.id, 1, "reviews", agreed=False)

    assert [(tick.subject, tick.by) for tick in acme.settle(provision).run.ticks] == [
        ("statistics", "first@example.org")
    ]


def test_a_supplier_can_require_two_people(acme, pool):
    acme.configure(two_people=True)
    provision = acme.submit(ONE)
    with pytest.raises(Conflict, match="two different people"):
        acme.approve(provision)

    review.tick(pool, person(acme, "first"), provision.id, 1, "statistics")
    review.approve(pool, person(acme, "second"), provision.id, 1, ticking=["reviews"])

    assert acme.settle(provision).state == "published"


def test_a_decision_on_a_stale_run_is_refused(acme, pool):
    provision = acme.submit(ONE)
    review.tick(pool, COMMAND_LINE, provision.id, 1, "statistics")
    alter(pool, provision, state="processing")
    assert (acme.settle(provision).run.number, acme.settle(provision).run.ticks) == (2, [])

    with pytest.raises(Conflict, match="staged again"):
        review.approve(pool, COMMAND_LINE, provision.id, 1, ticking=SUBJECTS)


def test_only_the_suppliers_reviewers_decide(acme, rival, pool):
    provision = acme.submit(ONE)

    for actor, error in [
        (person(acme, "u", "uploader"), Forbidden),
        (CONSUMER, Forbidden),
        (person(rival, "r"), NotFound),
    ]:
        with pytest.raises(error):
            review.approve(pool, actor, provision.id, 1, ticking=SUBJECTS)
        with pytest.raises(error):
            review.reject(pool, actor, provision.id, "No.")
    with pytest.raises(NotFound):
        acme.upload(ONE, actor=person(rival, "r"))
    assert len(list((pool.settings.home / "uploads").glob(provision.file_key))) == 1


def test_a_scheduled_provision_holds_the_lane_until_its_moment(acme, pool, configure):
    zone = ZoneInfo("Pacific/Auckland")
    configure(time_zone=zone)
    provision = acme.approve(acme.submit(ONE), "tomorrow")
    later = acme.submit(ONE)

    assert provision.publish_at == datetime.combine(
        datetime.now(zone).date() + timedelta(days=1), time(), zone
    )
    assert (provision.state, later.state, acme.records()) == ("approved", "queued", [])
    assert not lane.unattended_lanes(pool)

    alter(pool, provision, publish_at=now())
    assert lane.unattended_lanes(pool) == {acme.id}
    assert (acme.settle(provision).state, acme.settle(later).state) == ("published", "staged")


@pytest.mark.parametrize("days", [-1, 15])
def test_a_moment_lies_within_the_next_14_days(acme, days):
    with pytest.raises(PoolError, match="14 days"):
        acme.approve(acme.submit(ONE), now() + timedelta(days=days))


def test_a_scheduled_provision_can_be_rejected_and_a_published_one_cannot(acme):
    scheduled = acme.reject(acme.approve(acme.submit(ONE), now() + timedelta(days=3)))
    assert (scheduled.state, scheduled.reason, acme.records()) == ("rejected", "Not this one.", [])

    with pytest.raises(Conflict, match="is published"):
        acme.reject(acme.publish(ONE))


def test_an_undecided_provision_gets_one_reminder_and_then_lapses(acme, pool):
    provision, later = acme.submit(mutation(article("A"))), acme.submit(ONE)

    alter(pool, provision, state_since=now() - timedelta(days=8))
    acme.settle(provision)
    assert (acme.settle(provision).state, mailed(pool)) == ("staged", ["staged", "reminder"])

    alter(pool, provision, state_since=now() - timedelta(days=14))
    assert (acme.settle(provision).state, acme.settle(provision).reason) == ("rejected", "lapsed")
    assert acme.settle(later).summary.findings == {"dropped-mutation": 1}


def test_a_withdrawn_mutation_is_named_until_a_report_is_published(acme, pool):
    dropped = acme.submit(mutation(article("A")))
    review.withdraw(pool, person(acme, "u", "uploader"), dropped.id)

    acme.reject(acme.submit(ONE))
    (finding,) = acme.findings(acme.publish(ONE))

    assert (
        str(finding.message) == f"Provision {dropped.id} (catalogue.xml), a mutation, was dropped: withdrawn."
    )
    assert acme.submit(ONE).summary.findings == {}


def test_a_newer_complete_provision_supersedes_only_where_the_supplier_chose_that(acme):
    acme.configure(supersede=True)
    first, second, broken = (
        acme.submit(ONE),
        acme.submit(mutation(article("B"))),
        acme.submit(catalogue(article("A", text="a & b"))),
    )
    assert [acme.settle(one).state for one in (first, second, broken)] == ["staged", "queued", "failed"]

    newest = acme.submit(ONE)

    assert [acme.settle(one).reason for one in (first, second)] == ["superseded", "superseded"]
    assert (newest.state, [one.value for one in acme.findings(newest)]) == ("staged", [str(second.id)])


def test_an_approved_provision_is_not_superseded(acme):
    acme.configure(supersede=True)
    approved = acme.approve(acme.submit(ONE), "tomorrow")

    assert (acme.submit(ONE).state, acme.settle(approved).state) == ("queued", "approved")


def test_racing_workers_and_reviewers_publish_once(acme, pool):
    provision = acme.upload(ONE)

    def work_and_approve(_):
        while acme.settle(provision).state in ("queued", "processing"):
            pass
        try:
            return bool(acme.approve(provision))
        except Conflict:
            return False

    with ThreadPoolExecutor(4) as threads:
        assert sum(threads.map(work_and_approve, range(4))) == 1
    with pool.transaction() as session:
        assert len(session.scalars(select(Publication)).all()) == 1
    assert (acme.settle(provision).run.number, len(acme.records())) == (1, 2)


def die_while_processing(pool, supplier):
    def work():
        lane.advance(pool, supplier.id, lambda _: os.kill(os.getpid(), signal.SIGKILL))

    worker = multiprocessing.get_context("fork").Process(target=work)
    worker.start()
    worker.join()
    while supplier.id not in lane.unattended_lanes(pool):
        pass


def test_a_run_whose_worker_died_starts_again(acme, pool):
    provision = acme.upload(ONE)
    die_while_processing(pool, acme)

    provision = acme.approve(acme.settle(provision))

    assert (provision.run.number, counts(provision, "article"), len(acme.records())) == (2, {"new": 1}, 2)


def test_a_provision_that_kills_its_worker_three_times_fails_and_frees_the_lane(acme, pool):
    provision, later = acme.upload(ONE), acme.upload(ONE)
    for _ in range(3):
        die_while_processing(pool, acme)

    assert acme.settle(provision).summary.findings == {"processing-failed": 1}
    assert acme.settle(later).state == "staged"


def test_a_fault_in_a_late_batch_fails_the_provision_with_its_line(acme, configure):
    configure(cores=2)
    records = [article(str(number)) for number in range(1, 1200)]

    provision = acme.submit(catalogue(*records, article("last", text="<b>")))

    assert (provision.state, [one.line for one in acme.findings(provision)]) == ("failed", [1204])
