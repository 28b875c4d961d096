"""A supplier that goes through the real pipeline in one line."""

import errno
import io
import json
import shutil
import socket

from sqlalchemy import text

from datapool.accounts import companies
from datapool.accounts.actors import COMMAND_LINE, Actor
from datapool.consumers.catalogue import Query, filters, published, stream
from datapool.database import Base
from datapool.provisions import answers, intake, lane, queries, review
from datapool.provisions.models import SUBJECTS
from datapool.reports.questions import questions
from datapool.reports.reviews import reviews
from datapool.validators.framework import Answer

CONSUMER = Actor("a consumer", "consumer")
AS_DELIVERED = {
    "mass-removal": "remove",
    "renumbering": "separate",
    "price-jump": "accept",
    "media-omitted": "remove",
    "class-changed": "accept",
    "conflicting-duplicates": "refuse",
    "unknown-value": "keep",
    "missing-column": "keep",
}


def empty(pool):
    """DELETE is quicker than TRUNCATE on tables this small. Ids go on counting."""
    tables = [table.name for table in reversed(Base.metadata.sorted_tables)]
    with pool.engine.begin() as connection:
        connection.execute(
            text("UPDATE provisions SET run_id = NULL; " + "".join(f"DELETE FROM {name};" for name in tables))
        )
    pool.redis.flushdb()
    shutil.rmtree(pool.settings.home / "reference", ignore_errors=True)


def disk_is_full(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def let_the_pause_pass(pool):
    """The one after an outage."""
    with pool.engine.begin() as connection:
        earlier = text("UPDATE provisions SET state_since = state_since - :pause")
        connection.execute(earlier, {"pause": lane.RETRY_AFTER})


def reserve_port():
    """A closed connection lingers on it for a minute: a server can take it, but no other test is given it."""
    with socket.create_server(("127.0.0.1", 0)) as probe, socket.create_connection(probe.getsockname()):
        probe.accept()[0].close()
        return probe.getsockname()[1]


def counts(provision, kind):
    """Without the zeros."""
    return {outcome: number for outcome, number in provision.summary.outcomes(kind).items() if number}


def stream_records(pool, actor, query):
    with pool.engine.connect() as connection:
        yield from stream(pool, connection, published(actor).where(*filters(actor, query)))


class Supplier:
    def __init__(self, pool, code, glns=()):
        self.pool, self.code = pool, code
        self.id = companies.add_supplier(
            pool, COMMAND_LINE, code, f"{code.title()} Ltd", glns, [f"data@{code}.example"]
        ).id

    @classmethod
    def of(cls, pool, code):
        """One that the pool has already."""
        found = cls.__new__(cls)
        with pool.transaction() as session:
            found.pool, found.code, found.id = (
                pool,
                code,
                companies.find_supplier(session, COMMAND_LINE, code).id,
            )
        return found

    def configure(self, **settings):
        companies.change_supplier(self.pool, COMMAND_LINE, self.code, **settings)

    def upload(self, content, type=None, actor=COMMAND_LINE, name="catalogue.xml", channel="default"):
        """Only queues it."""
        file = io.BytesIO(content.encode() if isinstance(content, str) else content)
        return intake.submit_file(self.pool, actor, self.code, file, name, type, channel)

    def settle(self, provision):
        """Does what is due in the lane, and returns the provision as it then is."""
        lane.advance(self.pool, self.id)
        return queries.get_provision(self.pool, COMMAND_LINE, provision.id)

    def submit(self, content, type=None, **options):
        return self.settle(self.upload(content, type, **options))

    def approve(self, provision, when="now"):
        review.approve(self.pool, COMMAND_LINE, provision.id, None, when, SUBJECTS)
        return self.settle(provision)

    def reject(self, provision):
        review.reject(self.pool, COMMAND_LINE, provision.id, "Not this one.")
        return self.settle(provision)

    def answer(self, provision, code, choice, remember=False, **more):
        answers.answer(self.pool, COMMAND_LINE, provision.id, None, code, Answer(choice, **more), remember)
        return self.settle(provision)

    def as_delivered(self, provision):
        """Answers each question so that the file is taken at its word."""
        while (provision := self.settle(provision)).state == "waiting":
            code = answers.open_questions(provision.summary, provision.answers)[0].code
            self.answer(provision, code, AS_DELIVERED[code])
        return provision

    def questions(self, provision):
        return questions(self.pool, provision, 10)

    def publish(self, content, type=None, **options):
        provision = self.as_delivered(self.submit(content, type, **options))
        assert provision.state == "staged", provision.reason
        return self.approve(provision)

    def restore(self, provision):
        return self.settle(intake.restore(self.pool, COMMAND_LINE, provision.id))

    def findings(self, provision):
        return [finding for one in reviews(self.pool, provision) for finding in one.findings]

    def records(self, actor=COMMAND_LINE, **filters):
        return [
            json.loads(one.json())
            for one in stream_records(self.pool, actor, Query(supplier=self.code, **filters))
        ]

    def articles(self, actor=COMMAND_LINE):
        return {one["number"]: one for one in self.records(actor, kind="article")}

    def products(self):
        return {one["number"]: one for one in self.records(kind="product")}

    def clean_set(self):
        return {one["number"]: one for one in self.records(clean_set=True)}
