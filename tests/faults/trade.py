"""A supplier, its reviewer and a consumer, who use a pool over HTTP and try again when it does not answer."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException

from sqlalchemy import text
from sqlalchemy.exc import OperationalError

from datapool.accounts import tokens, users
from datapool.accounts.actors import COMMAND_LINE
from datapool.consumers.changes import EVERYTHING, read_changes
from datapool.provisions.models import SUBJECTS
from datapool.provisions.staging.job import BATCH_RECORDS
from datapool.reports import outbox
from tests.catalogues import article, catalogue
from tests.consumers.following import master, replay
from tests.faults.traps import STAGES, Gate, TableTrap
from tests.parcels import packed
from tests.service.serving import eventually
from tests.support import Supplier
from tests.webhooks.receiving import Subscriber

# From the end of a fault until all that it held up is done.
RECOVERY_SECONDS = 30
# Enough for batches in forked processes.
ARTICLES = BATCH_RECORDS + 20

_LOOK = text("""
    SELECT state,
        (SELECT count(*) FROM records JOIN runs ON runs.id = run_id WHERE provision_id = p.id) AS records,
        (SELECT count(*) FROM publications WHERE provision_id = p.id) AS publications,
        (SELECT count(*) FROM audit_log WHERE provision_id = p.id AND action = 'published') AS lines
    FROM provisions p WHERE idempotency_key = :key
""")


class Trade:
    def __init__(self, victim, receiver):
        self.victim, self.pool = victim, victim.pool
        Supplier(self.pool, "acme")
        users.add_user(self.pool, COMMAND_LINE, "reviewer@acme.example", "reviewer", "acme")
        self._token = tokens.add_token(self.pool, COMMAND_LINE, user="reviewer@acme.example")
        self._shop = Subscriber(self.pool, receiver, start="everything", batch_size=400)
        self._shop.status = lambda: self._at("webhook") or 204
        # What MASTER must hold, and the consumer's copy of it with its place in the feed.
        self._published, self._copy, self._cursor, self._message_ids = {}, {}, None, set()
        self._gates, self._round = {}, 0
        self.publish(ARTICLES)

    def publish(self, changed):
        self.prepare(changed)
        self.deliver()
        self.approve()
        self.check()

    def prepare(self, changed, zipped=False):
        """The next complete catalogue, in which so many articles and their products get a new text."""
        self._round += 1
        self._key, self._changed, self.provision_id = f"round-{self._round}", changed, None
        self._texts = self._published | {f"A{number}": self._key for number in range(changed)}
        xml = catalogue(*(article(number, text=words) for number, words in self._texts.items()))
        self._file = packed({"catalogue.xml": xml}) if zipped else xml.encode()

    def play(self, fault, stage, chance):
        """One provision from upload to webhook. Without a stage, the fault comes at any moment."""
        self.prepare(chance.choice([20, ARTICLES]), zipped=chance.random() < 0.5)
        struck = STAGES[stage].leg if stage else chance.choice(["deliver", "approve"])
        for leg in ("deliver", "approve"):
            if leg == struck:
                self._strike(getattr(self, leg), fault, stage, chance)
            else:
                getattr(self, leg)()
        self.check()

    def _strike(self, leg, fault, stage, chance):
        with ThreadPoolExecutor(1) as thread, closing(self.trap(stage)) as trap:
            going = thread.submit(leg)

            def is_caught():
                assert not going.done(), going.result()
                return trap.is_sprung() and self.state() == STAGES[stage].state

            if stage:
                eventually(is_caught)
            else:
                time.sleep(chance.uniform(0, 0.5))
            with getattr(self.victim, fault)(chance):
                trap.close()
            deadline = time.monotonic() + RECOVERY_SECONDS
            going.result(RECOVERY_SECONDS)
            eventually(self._is_quiet, deadline - time.monotonic())

    def trap(self, stage):
        if stage and STAGES[stage].table:
            return TableTrap(self.pool, STAGES[stage].table)
        self._gates[stage] = Gate()
        return self._gates[stage]

    def _at(self, stage):
        if gate := self._gates.pop(stage, None):
            gate.wait()

    def upload(self):
        """Once it is acknowledged, it is never sent again."""

        def halves():
            yield self._file[: len(self._file) // 2]
            self._at("upload")
            yield self._file[len(self._file) // 2 :]

        headers = {"Idempotency-Key": self._key, "Content-Length": len(self._file)}
        status, provision = self._ask("POST", "provisions", halves, headers)
        assert status == 201, provision
        self.provision_id = provision["id"]

    def deliver(self):
        self.upload()
        eventually(lambda: self.state() not in ("queued", "processing", "unknown"))
        self._at("review")
        status = self.status()
        assert status["state"] == "staged", status["reason"]
        self._run = status["run"]
        for subject in SUBJECTS:
            assert self._decide("tick", subject=subject) == 200

    def approve(self):
        # A conflict, if the answer to the first was lost.
        assert self._decide("approve") in (200, 409)
        eventually(lambda: self.state() == "published")
        self._published = self._texts
        eventually(self._is_quiet)

    def status(self):
        return self._ask("GET", f"provisions/{self.provision_id}")[1]

    def state(self):
        """Each look also checks that MASTER holds all of the provision or none, and that only once."""
        acknowledged = self.provision_id
        try:
            with self.pool.reading() as connection:
                found = connection.execute(_LOOK, {"key": self._key}).one_or_none()
        except OperationalError:
            return "unknown"
        if not found:
            assert not acknowledged
            return None
        assert found[1:] == ((2 * self._changed, 1, 1) if found.state == "published" else (0, 0, 0))
        return found.state

    def check(self):
        """The receiver has had the feed's changes in order. It passes over a message id that it knows."""
        received = []
        while self._shop.messages:
            message_id, body = self._shop.messages.pop(0)
            if message_id not in self._message_ids:
                self._message_ids.add(message_id)
                received += json.loads(body)["data"]["items"]
        self._shop.taken.clear()
        feed = read_changes(self.pool, self._shop.actor, self._cursor, 2 * ARTICLES + 1, EVERYTHING)
        self._cursor = feed.next_cursor
        assert len(received) == 2 * self._changed
        assert received == [json.loads(change.json()) for change in feed.items]
        replay(self._copy, received)
        assert self._copy == master(self.pool, self._shop.actor)
        texts = {one["number"]: one["texts"]["en"]["short"] for one in self._copy.values()}
        assert texts == self._published | {f"P-{number}": words for number, words in self._published.items()}

    def _is_quiet(self):
        """The webhook has caught up, the mail is sent, and the pool calls itself healthy."""
        behind = text("SELECT count(*) FROM webhooks WHERE caught_up_to < (SELECT max(id) FROM positions)")
        with suppress(OperationalError), self.pool.reading() as connection:
            return (
                not connection.scalar(behind)
                and not outbox.is_due(self.pool)
                and self._ask("GET", "/healthz")
            )

    def _decide(self, action, **fields):
        body = json.dumps({"run": self._run, **fields}).encode()
        headers = {"Content-Type": "application/json"}
        return self._ask("POST", f"provisions/{self.provision_id}/{action}", lambda: body, headers)[0]

    def _ask(self, method, path, body=lambda: None, headers=None):
        """The pool may give no answer or a 503, but may not blame itself."""
        path = path if path.startswith("/") else f"/api/v1/{path}"
        headers = {"Authorization": f"Bearer {self._token}", **(headers or {})}
        deadline = time.monotonic() + 2 * RECOVERY_SECONDS
        while time.monotonic() < deadline:
            connection = HTTPConnection("127.0.0.1", self.pool.settings.port, timeout=RECOVERY_SECONDS)
            with closing(connection), suppress(OSError, HTTPException):
                connection.request(method, path, body(), headers)
                reply = connection.getresponse()
                content = reply.read()
                assert reply.status != 500, content
                if reply.status != 503:
                    return reply.status, json.loads(content)
            time.sleep(0.2)
        raise TimeoutError(f"{method} {path}")
