"""How long the pages, the API and the commands take on a loaded pool."""

import http.cookiejar
import json
import re
import statistics
import time
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, OpenerDirector, ProxyHandler, build_opener

from benchmarks.catalogues import COMPANY, Catalogues
from benchmarks.running_pool import RunningPool
from datapool import samples
from datapool.accounts import companies, tokens, users
from datapool.accounts.actors import COMMAND_LINE

REQUESTS = 20


def time_requests(running: RunningPool, catalogues: Catalogues) -> None:
    first_load, redelivery = (timing.provision.id for timing in running.deliver_both(catalogues))
    sample = next(samples.products(COMPANY, 1, catalogues.seed, start=catalogues.count // 2))
    url = running.pool.settings.url
    client = _signed_in_operator(running)
    client.addheaders = [
        ("Authorization", f"Bearer {tokens.add_token(running.pool, COMMAND_LINE, consumer='benchmark')}")
    ]
    paths = {
        "API: an article by GTIN": f"/api/v1/articles?gtin={sample.gtin}",
        "API: search for a number": f"/api/v1/articles?q={sample.number}",
        "API: search for a common word, 100 products": "/api/v1/products?q=valve",
        "API: search for two words, 100 articles": "/api/v1/articles?q=circuit+breaker",
        "API: a page of 1,000 articles": "/api/v1/articles?limit=1000",
        "Page: catalogue search": "/catalogue?q=valve",
        "Page: statistics of the first load": f"/provisions/{first_load}",
        "Page: review of the first load": f"/provisions/{first_load}/review",
        "Page: changes of the first load": f"/provisions/{first_load}/changes",
        "Page: changes of the re-delivery": f"/provisions/{redelivery}/changes",
    }
    print(f"\n| Request | Median of {REQUESTS} |\n|---|---|")
    for name, path in paths.items():
        seconds = []
        for _ in range(REQUESTS):
            started = time.perf_counter()
            client.open(url + path).read()
            seconds.append(time.perf_counter() - started)
        print(f"| {name} | {statistics.median(seconds) * 1000:.0f} ms |", flush=True)


def time_commands(running: RunningPool, catalogues: Catalogues) -> None:
    companies.add_supplier(running.pool, COMMAND_LINE, "commands", "Commands")
    print("\n| Command | Time |\n|---|---|")
    for name, path in (("first load", catalogues.first), ("re-delivery", catalogues.second)):
        running.settle()
        submitting, output = running.command("submit", path, "--supplier", "commands", "--json")
        approving, _ = running.command("approve", json.loads(output)["id"], "--statistics", "--reviews")
        print(f"| `submit` and `approve`, {name} | {submitting + approving:.1f} s |", flush=True)
    for name, flags in (("export", ()), ("export --public", ("--public",))):
        seconds, output = running.command("export", "--supplier", "commands", *flags)
        print(f"| `{name}`, {len(output.splitlines()):,} records | {seconds:.1f} s |", flush=True)


def _signed_in_operator(running: RunningPool) -> OpenerDirector:
    email, url = "operator@pool.example", f"{running.pool.settings.url}/sign-in"
    password = users.add_user(running.pool, COMMAND_LINE, email, "operator")
    client = build_opener(ProxyHandler({}), HTTPCookieProcessor(http.cookiejar.CookieJar()))
    (token,) = set(re.findall(r'name="csrf_token"[^>]*value="([^"]+)"', client.open(url).read().decode()))
    form = urlencode({"email": email, "password": password, "csrf_token": token})
    assert "sign-in" not in client.open(url, form.encode()).url
    return client
