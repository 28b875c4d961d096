"""Requests that Schemathesis makes up from the OpenAPI document, against a real server."""

import re
import subprocess
import sys
import threading
from hashlib import sha256
from pathlib import Path

import pytest
from werkzeug.serving import make_server

from datapool.accounts import tokens
from datapool.accounts.actors import COMMAND_LINE
from datapool.consumers.faults import report_fault
from tests.catalogues import article, catalogue, features, gtin, media, price
from tests.parcels import packed, picture

OPTIONS = (
    *("--seed=1", "--phases=fuzzing", "--max-examples=4", "--no-shrink", "--generation-database=none"),
    *("--suppress-health-check=all", "--no-color", "--checks=all"),
    # A request can fit its schema and still name a field, a run or a date that does not exist.
    "--exclude-checks=positive_data_acceptance",
    # The one route that makes the pool call an address, which here would be a made-up one.
    "--exclude-operation-id=test_webhook",
)
# Real ids, so that answers are checked and not only refusals.
CONFIGURATION = """
[parameters]
"path.record_id" = {product}
"path.provision_id" = {provision}
"path.fault_id" = {fault}
"path.webhook_id" = {webhook}
"path.selection_id" = {selection}
"path.sha256" = "{picture}"

[checks.negative_data_rejection]
expected-statuses = [400, 403, 404, 409, 413, 422, 429]

[[operations]]
include-path-regex = "/articles/"
parameters = {{ "path.record_id" = {article} }}
"""


@pytest.fixture
def address(app):
    server = make_server("127.0.0.1", 0, app)
    threading.Thread(target=server.serve_forever, args=(0.05,)).start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()


def test_no_request_breaks_the_api_or_its_document(pool, acme, administrator, address, tmp_path):
    red = picture("red")
    described = features({"EF000001": ["1", "5"], "EF000002": "true"}) + media("a.png")
    first = article("A", described, gtin=gtin(1), prices=price("10") + price("7", "net_customer"))
    acme.publish(packed({"data.xml": catalogue(first, article("B"), article("C")), "a.png": red}))
    acme.publish(catalogue(first, article("B", text="Changed")))
    shop = tokens.actor_by_token(pool, tokens.add_token(pool, COMMAND_LINE, consumer="shop"))
    ids = {
        "product": acme.products()["P-A"]["id"],
        "article": acme.articles()["A"]["id"],
        "provision": acme.submit(catalogue(article("A", gtin="123", prices=price("99")))).id,
        "fault": report_fault(pool, shop, acme.articles()["A"]["id"], "Wrong.").id,
        "picture": sha256(red).hexdigest(),
    }
    token = tokens.add_token(pool, COMMAND_LINE, user=administrator.email)
    for name, body in (
        ("webhook", {"url": "https://a.example"}),
        ("selection", {"name": "A", "selection": {}}),
    ):
        headers = {"Authorization": f"Bearer {token}"}
        ids[name] = administrator.client.post(f"/api/v1/{name}s", json=body, headers=headers).json["id"]
    (tmp_path / "schemathesis.toml").write_text(CONFIGURATION.format(**ids))
    target = (f"{address}/api/v1/openapi.json", f"--url={address}", f"--header=Authorization: Bearer {token}")

    command = [Path(sys.executable).with_name("schemathesis"), "run", *target, *OPTIONS]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    assert done.returncode == 0, done.stdout + done.stderr
    assert int(re.search(r"(\d+) passed", done.stdout.rpartition("Test cases")[2])[1]) > 100
