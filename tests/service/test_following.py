"""Three consumers follow `datapool serve`, each in one way only."""

import json
from urllib.request import ProxyHandler, Request, build_opener

from datapool.accounts import tokens
from datapool.accounts.actors import COMMAND_LINE
from datapool.consumers import grants
from datapool.exports import saved
from datapool.exports.selections import Selection
from datapool.provisions import queries
from tests.catalogues import catalogue, delete, gtin, update
from tests.consumers.following import master, priced, replay
from tests.service.serving import eventually, started
from tests.support import Supplier
from tests.webhooks.receiving import Subscriber


class Served(Supplier):
    """Leaves the work to the pool's own workers."""

    def settle(self, provision):
        def fresh():
            return queries.get_provision(self.pool, COMMAND_LINE, provision.id)

        eventually(lambda: fresh().state not in ("queued", "processing", "approved"))
        return fresh()


class Consumer:
    def __init__(self, pool, name):
        self.pool, self.copy = pool, {}
        self.token = tokens.add_token(pool, COMMAND_LINE, consumer=name)
        self.actor = tokens.actor_by_token(pool, self.token)

    def is_in_step(self):
        self.follow()
        return self.copy == master(self.pool, self.actor)


class ByFeed(Consumer):
    def __init__(self, pool, port):
        super().__init__(pool, "By feed")
        self.url = self.first_url = f"http://127.0.0.1:{port}/api/v1/changes?limit=4"

    def follow(self):
        request = Request(self.url, headers={"Authorization": f"Bearer {self.token}"})
        with build_opener(ProxyHandler({})).open(request) as reply:
            page = json.load(reply)
        replay(self.copy, page["items"])
        self.url = f"{self.first_url}&cursor={page['next_cursor']}"


class ByWebhook(Consumer):
    def __init__(self, pool, server):
        super().__init__(pool, "By webhook")
        self.subscriber = Subscriber(pool, server, actor=self.actor, start="everything", batch_size=4)

    def follow(self):
        while self.subscriber.taken:
            replay(self.copy, [self.subscriber.taken.pop(0)])


class ByFiles(Consumer):
    def __init__(self, pool, server):
        super().__init__(pool, "By files")
        self.folder = server.folder
        self.selection_id = saved.add_selection(pool, self.actor, "all", Selection(format="jsonl")).id
        saved.save_schedule(pool, self.actor, self.selection_id, server.form(), changes=True)

    def let_its_hour_come(self):
        saved.send_now(self.pool, self.actor, self.selection_id)

    def follow(self):
        for path in sorted(self.folder.glob("all-*.jsonl")):
            for line in map(json.loads, path.read_bytes().splitlines()):
                if line.get("change") == "removed":
                    del self.copy[line["id"]]
                else:
                    self.copy[line["id"]] = line
            path.unlink()


def line(number, *values):
    """Its GTIN goes by its digit, so another letter is a renumbering."""
    return priced(number, *values, gtin=gtin(int(number[1])))


def test_webhooks_feed_and_files_each_end_with_a_copy_of_master(pool, free_ports, start_server, certificate):
    acme, rival = Served(pool, "acme"), Served(pool, "rival")
    by_files = ByFiles(pool, start_server("sftp"))
    consumers = [ByFeed(pool, free_ports["DATAPOOL_PORT"]), ByWebhook(pool, start_server("https")), by_files]

    def catch_up():
        by_files.let_its_hour_come()
        eventually(lambda: all(one.is_in_step() for one in consumers))

    trust = {"DATAPOOL_ALLOWED_NETWORKS": "127.0.0.1", "DATAPOOL_TRUSTED_CERTIFICATES": str(certificate)}
    with started("serve", pool.settings.home, free_ports | trust):
        acme.publish(catalogue(*map(line, ("A1", "A2", "A3", "A4", "A5"))))
        rival.publish(catalogue(line("R1")))
        first_ids = {number[1]: one["id"] for number, one in acme.articles().items()}
        catch_up()

        acme.publish(catalogue(line("A1", "11"), line("A2", "10", "8"), line("A3"), line("A4")))
        acme.publish(update(delete("A4"), line("A6")))
        for one in consumers:
            grants.set_grant(pool, COMMAND_LINE, "acme", one.actor.consumer_id, prices=True)
        catch_up()

        acme.publish(update(line("A5", "12")))
        by_files.let_its_hour_come()
        renumbering = acme.submit(catalogue(*map(line, ("B1", "B2", "B3", "B5"))))
        acme.approve(acme.as_delivered(acme.answer(renumbering, "renumbering", "renumber")))
        grants.set_visibility(pool, COMMAND_LINE, "rival", named_only=True)
        catch_up()

    for one in consumers:
        articles = {record["number"]: record for record in one.copy.values() if record["kind"] == "article"}
        assert {number: record["id"] for number, record in articles.items()} == {
            f"B{digit}": first_ids[digit] for digit in "1235"
        }
        assert [price["type"] for price in articles["B1"]["prices"]] == ["net_customer", "net_list"]
        assert "extra" not in articles["B1"]
        expired = {record["number"] for record in one.copy.values() if record["status_code"] == "130"}
        assert expired == {"P-A4", "P-A6"}
