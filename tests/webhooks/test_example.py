"""examples/marketing_description.py, between a real web server and real deliveries."""

import json
import threading
from contextlib import contextmanager
from http.server import HTTPServer

from werkzeug.serving import make_server

from datapool.accounts import tokens
from datapool.accounts.actors import COMMAND_LINE, Actor
from datapool.consumers.changes import ChangeFilter
from datapool.formats.parameters import Parameters
from datapool.provisions import lane, preferences
from datapool.provisions.attribute_changes import save_attribute
from datapool.provisions.models import Provision
from datapool.records.attributes import Attribute
from datapool.web import create_app
from datapool.webhooks import managing
from examples import marketing_description
from tests.remotes import run_due


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_changed_color_gives_a_new_description_and_the_loop_ends(pool, acme, configure, monkeypatch):
    configure(allowed_networks="127.0.0.1")
    administrator = Actor("admin@acme.example", "administrator", acme.id, user_id=1)
    for name in ("color", "marketing_label", "marketing_description"):
        save_attribute(pool, administrator, "acme", Attribute(name, "text"))
    lane.advance(pool, acme.id)
    automatic = Parameters(publish_automatically=True, error_threshold=0)
    preferences.set_channel(pool, administrator, "acme", "default", automatic)
    preferences.allow_automatic_publishing(pool, administrator, "acme", True)

    def provisions():
        with pool.transaction() as session:
            return session.query(Provision).count()

    def deliver(**values):
        """Returns the description once all is quiet, and how many provisions that took."""
        before = provisions()
        product = {"kind": "product", "manufacturer": "Voltmere", "number": "V-17", **values}
        acme.upload(json.dumps({"items": [product]}), name="records.json")
        for _ in range(3):
            lane.advance(pool, acme.id)
            run_due(pool, "webhooks")
        return acme.products()["V-17"]["attributes"]["marketing_description"], provisions() - before

    with (
        serving(make_server("127.0.0.1", 0, create_app(pool))) as pool_url,
        serving(HTTPServer(("127.0.0.1", 0), marketing_description.Receiver)) as script_url,
    ):
        only = ChangeFilter(kinds=["product"], fields=sorted(marketing_description.INPUTS))
        webhook, secret = managing.add_webhook(pool, administrator, script_url, only)
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setenv("POOL_URL", pool_url)
        monkeypatch.setenv("POOL_TOKEN", tokens.add_token(pool, COMMAND_LINE, supplier="acme"))
        monkeypatch.setenv("WEBHOOK_SECRET", secret)

        first = {"marketing_label": "Aurora", "color": "red"}
        assert deliver(texts={"en": {"short": "Lamp"}}, attributes=first) == ("Aurora - red", 2)
        assert deliver(attributes={"color": "blue"}) == ("Aurora - blue", 2)
        assert deliver(brand="Lumen") == ("Aurora - blue", 1)
        assert [one.status for one in managing.delivery_log(pool, administrator, webhook.id)] == [204, 204]

        managing.renew_secret(pool, administrator, webhook.id)
        assert managing.send_test(pool, administrator, webhook.id).status == 401
