"""A consumer that follows only a webhook, on a real HTTPS server."""

import json

import standardwebhooks
from sqlalchemy import update

from datapool.accounts import consumers
from datapool.accounts.actors import COMMAND_LINE, Actor
from datapool.consumers.changes import ChangeFilter
from datapool.database import now
from datapool.webhooks import managing
from datapool.webhooks.models import Webhook
from tests.remotes import run_due


class Subscriber:
    def __init__(self, pool, server, name="shop", start="now", batch_size=100, actor=None, **only):
        self.pool = pool
        self.actor = actor or Actor(
            name, "consumer", consumer_id=consumers.add_consumer(pool, COMMAND_LINE, name).id
        )
        webhook, self.secret = managing.add_webhook(
            pool, self.actor, server.url(name), ChangeFilter(**only), start, batch_size, f"it@{name}.example"
        )
        self.id = webhook.id
        # What it answers, every message as (id, body), and the changes that it has taken.
        self.status, self.messages, self.taken = lambda: 204, [], []
        server.routes[f"/{name}"] = self._receive

    def _receive(self, request):
        message = standardwebhooks.Webhook(self.secret).verify(request.body, dict(request.headers))
        self.messages.append((request.headers["webhook-id"], request.body))
        if (status := self.status()) == 204:
            self.taken += message["data"]["items"]
        request.answer(status)

    @property
    def webhook(self):
        return managing.get_webhook(self.pool, self.actor, self.id)

    def do(self, action, *arguments):
        return action(self.pool, self.actor, self.id, *arguments)

    def news(self):
        """Lets any wait pass, and tells what has been taken since the last call."""
        with self.pool.transaction() as session:
            session.execute(update(Webhook).values(due_at=now()))
        run_due(self.pool, "webhooks")
        taken, self.taken = self.taken, []
        return [f"{one['change']} {(one['record'] or {}).get('number', one['supplier'])}" for one in taken]

    def batch_sizes(self):
        return [len(json.loads(body)["data"]["items"]) for _, body in self.messages]
