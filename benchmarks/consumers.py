"""Look-ups, searches and lists on a large pool, for several clients at once."""

import json
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager
from http.client import HTTPConnection
from random import Random
from typing import Any
from urllib.parse import urlencode

import psycopg
from flask.testing import FlaskClient
from sqlalchemy import Engine, event

from benchmarks.large_pool import SUPPLIERS, LargePool
from benchmarks.running_pool import RunningPool
from datapool import samples
from datapool.accounts import tokens
from datapool.accounts.actors import COMMAND_LINE
from datapool.web import create_app

Statements = list[tuple[str, Any]]

CLIENTS = 8
# For each row of the table: the different requests, and how often each is timed.
DIFFERENT, ROUNDS = 200, 3
# It reads its whole class, so it is asked for less often.
_SLOWEST = "Search with facets: a class and a range that nothing is in"
COMMON_WORDS = (
    "valve",
    "mm",
    "breaker",
    "brass",
    "white",
    "radiator",
    "voltmere",
    "ohmstede",
    "circuit breaker",
)
BEGINNINGS = ("val", "circ brea", "ra", "kog", "zefyr", "s", "z0", "pres")


def time_consumers(running: RunningPool, large: LargePool) -> None:
    headers = {"Authorization": f"Bearer {tokens.add_token(running.pool, COMMAND_LINE, consumer='reader')}"}
    print(f"\n| Request, for {CLIENTS} clients at once | Median | 95th percentile | Its SQL alone, 95th |")
    print("|---|---|---|---|")
    in_process = create_app(running.pool).test_client()
    for name, paths in _requests(running, large, headers).items():
        sql = {path: _statements_of(in_process, path, headers) for path in dict.fromkeys(paths)}
        whole = _time(lambda: _over_http(running, headers), paths)
        bare = _time(lambda: _bare(running), [sql[path] for path in paths])
        print(f"| {name} | {whole[0]:.1f} ms | {whole[1]:.1f} ms | {bare[1]:.1f} ms |", flush=True)


def _requests(running: RunningPool, large: LargePool, headers: dict[str, str]) -> dict[str, list[str]]:
    chance = Random(large.seed)
    chosen = [
        (supplier, large.product(supplier, chance.randrange(large.read), chance.randrange(large.copies)))
        for supplier in chance.choices(SUPPLIERS, k=DIFFERENT)
    ]
    products = [product for _, product in chosen]
    with _over_http(running, headers) as get:
        watermark = json.loads(get("/api/v1/articles?limit=1"))["next_cursor"].partition("-")[2]
    with running.pool.connect() as connection:
        query = "SELECT id FROM records WHERE kind = 'article' ORDER BY id DESC LIMIT 101"
        before_last_page = connection.execute(query).fetchall()[-1][0]
    queries: dict[str, tuple[str, list[Any]]] = {
        "Articles by GTIN": ("articles", [{"gtin": one.gtin} for one in products]),
        "An article by supplier and number": (
            "articles",
            [{"supplier": supplier.code, "number": one.number} for supplier, one in chosen],
        ),
        "Search with facets: a number": ("search", [{"q": one.maker_number} for one in products]),
        "Search with facets: common words": ("search", [{"q": words} for words in COMMON_WORDS]),
        "Search with facets: word beginnings": ("search", [{"q": words} for words in BEGINNINGS]),
        "Search with facets: a class, a value and a range": ("search", list(map(_features_like, products))),
        _SLOWEST: ("search", [_features_like(one, impossible=True) for one in products[:10]]),
        "100 articles with a common word": ("articles", [{"q": words} for words in COMMON_WORDS]),
        "The first 100 articles": ("articles", [{}]),
        "The last 100 articles": ("articles", [{"cursor": f"{before_last_page}-{watermark}"}]),
    }
    return {
        name: [
            f"/api/v1/{route}?{urlencode(given[n % len(given)], doseq=True)}"
            for n in range(CLIENTS if name == _SLOWEST else DIFFERENT)
        ]
        for name, (route, given) in queries.items()
    }


def _features_like(product: samples.SampleProduct, impossible: bool = False) -> dict[str, Any]:
    """Its class, its first listed value, and a range around its first number."""
    listed = [f"{code}:{value}" for code, value in product.features.items() if value.startswith("EV")]
    code, number = next((code, int(value)) for code, value in product.features.items() if value.isdigit())
    filters = [f"{code}:..-1"] if impossible else [*listed[:1], f"{code}:{number * 0.8:g}..{number * 1.2:g}"]
    return {"etim_class": product.family.etim_class, "feature": filters}


def _time[T](
    client: Callable[[], AbstractContextManager[Callable[[T], Any]]], work: Sequence[T]
) -> tuple[float, float]:
    """The median and the 95th percentile in milliseconds. A first round warms up, and does not count."""

    def run(first: int) -> list[float]:
        share, seconds = list(work[first::CLIENTS]), []
        with client() as do:
            for one in share * (1 + ROUNDS):
                started = time.perf_counter()
                do(one)
                seconds.append(time.perf_counter() - started)
        return seconds[len(share) :]

    with ThreadPoolExecutor(CLIENTS) as threads:
        times = [1000 * one for some in threads.map(run, range(CLIENTS)) for one in some]
    return statistics.median(times), statistics.quantiles(times, n=20)[-1]


@contextmanager
def _over_http(running: RunningPool, headers: dict[str, str]) -> Iterator[Callable[[str], bytes]]:
    def get(path: str) -> bytes:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        body = response.read()
        assert response.status == 200, body
        return body

    with closing(HTTPConnection("127.0.0.1", running.pool.settings.port)) as connection:
        yield get


@contextmanager
def _bare(running: RunningPool) -> Iterator[Callable[[Statements], None]]:
    def execute(statements: Statements) -> None:
        for statement, parameters in statements:
            connection.execute(statement, parameters)

    with psycopg.connect(running.pool.addresses.database_url, autocommit=True) as connection:
        yield execute


def _statements_of(client: FlaskClient, path: str, headers: dict[str, str]) -> Statements:
    """All that the pool asks PostgreSQL for this request."""
    statements: Statements = []

    def note(statement: str, parameters: Any, **_: object) -> None:
        statements.append((statement, parameters))

    event.listen(Engine, "before_cursor_execute", note, named=True)
    reply = client.get(path, headers=headers).json
    event.remove(Engine, "before_cursor_execute", note)
    assert statements and reply and (reply["items"] or "..-1" in path), path
    return statements
