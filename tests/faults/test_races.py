"""Two decisions at one moment. Both wait for the provision's row, and then go in a known order."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select, text

from datapool.accounts.actors import COMMAND_LINE
from datapool.errors import Conflict
from datapool.provisions import answers, lane, review
from datapool.provisions.models import SUBJECTS, Publication
from datapool.validators.framework import Answer
from tests.catalogues import article, catalogue, price
from tests.service.serving import eventually

DECISIONS = {
    "approve": lambda pool, one: review.approve(pool, COMMAND_LINE, one.id, one.run.number, "now", SUBJECTS),
    "reject": lambda pool, one: review.reject(pool, COMMAND_LINE, one.id, "No.", one.run.number),
    "answer": lambda pool, one: answers.answer(
        pool, COMMAND_LINE, one.id, one.run.number, "price-jump", Answer("keep")
    ),
    "publish": lambda pool, one: lane.advance(pool, one.supplier_id),
}
_WAITING = text("SELECT count(*) FROM pg_locks WHERE NOT granted")


def race(pool, provision, names):
    """Which of them were accepted."""
    with ThreadPoolExecutor(2) as threads, pool.connect() as holder, pool.reading() as watcher:
        holder.execute("SELECT FROM provisions WHERE id = %s FOR NO KEY UPDATE", [provision.id])
        runners = []
        for name in names:
            runners.append(threads.submit(DECISIONS[name], pool, provision))
            eventually(lambda: watcher.scalar(_WAITING) == len(runners))
    assert all(isinstance(one.exception(), Conflict | None) for one in runners)
    return [name for name, one in zip(names, runners, strict=True) if not one.exception()]


@pytest.mark.parametrize(
    ("names", "accepted", "state"),
    [
        (["approve", "approve"], ["approve"], "published"),
        # What is approved can be rejected until it is published.
        (["approve", "reject"], ["approve", "reject"], "rejected"),
        (["reject", "approve"], ["reject"], "rejected"),
        (["approve", "answer"], ["approve"], "published"),
        (["answer", "approve"], ["answer"], "staged"),
        (["publish", "reject"], ["publish"], "published"),
        (["reject", "publish"], ["reject", "publish"], "rejected"),
    ],
)
def test_master_follows_the_decision_that_won(acme, pool, names, accepted, state):
    acme.publish(catalogue(article("A")))
    provision = acme.as_delivered(acme.submit(catalogue(article("A", prices=price("1000")))))
    if "publish" in names:
        DECISIONS["approve"](pool, provision)

    assert race(pool, provision, names) == accepted

    assert acme.settle(provision).state == state
    assert acme.articles()["A"]["prices"][0]["amount"] == ("1000" if state == "published" else "10")
    with pool.transaction() as session:
        assert session.scalar(select(func.count(Publication.id))) == 1 + (state == "published")
