"""A pool that the first release stored opens whole."""

from hashlib import sha256

import pytest
from msgspec.structs import replace

from datapool.accounts.actors import COMMAND_LINE
from datapool.accounts.tokens import actor_by_token
from datapool.consumers.history import history_of
from datapool.pool import open_pool
from datapool.provisions.queries import get_provision
from datapool.reports.traces.detail import trace_detail
from datapool.reports.traces.overview import Filters, find_traces
from datapool.reports.traces.record import lineage_of
from datapool.web import create_app
from tests.consumers.following import Follower, master
from tests.databases import FIRST_RELEASE, first_release
from tests.retention.ageing import prune_all, timeless
from tests.support import Supplier, counts


@pytest.fixture
def upgraded(pool, tmp_path):
    url, files = first_release(pool)
    for key, content in files.items():
        (tmp_path / key).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / key).write_bytes(content)
    settings = replace(pool.settings, home=tmp_path, database_url=url, redis_url=pool.addresses.redis_url)
    with open_pool(settings) as opened:
        yield opened


def by_id(records):
    return timeless({one["id"]: one for one in records})


def test_it_gives_the_same_records_and_goes_on_where_it_was(upgraded):
    acme, client = Supplier.of(upgraded, "acme"), create_app(upgraded).test_client()
    shop = Follower(upgraded, actor=actor_by_token(upgraded, FIRST_RELEASE["token"]))

    def get(path):
        return client.get(path, headers={"Authorization": f"Bearer {FIRST_RELEASE['token']}"})

    def found(words):
        return [one["number"] for one in get(f"/api/v1/articles?q={words}").json["items"]]

    def pictures(number):
        stored = [one["stored"] for one in acme.products()[number]["media"]]
        assert all(sha256(get(one["url"]).data).hexdigest() == one["sha256"] for one in stored)
        return len(stored)

    assert acme.records() == FIRST_RELEASE["export"]
    assert acme.records(clean_set=True) == FIRST_RELEASE["clean_set"]
    assert (found("copp"), found("brass valve"), found("zinc"), pictures("P-A")) == (["A"], ["B"], [], 2)
    assert {"new C", "removed C", "expired P-C status_code", "changed A texts.en"} < set(shop.news())
    assert shop.copy == master(upgraded, shop.actor)

    record = acme.articles()["A"]["id"]
    assert [one.changed_fields for one in history_of(upgraded, COMMAND_LINE, record).items] == [
        *[("prices",), ("texts.en",), ()]
    ]
    traces = find_traces(upgraded, COMMAND_LINE, Filters()).items
    details = [
        trace_detail(
            upgraded, COMMAND_LINE, one.origin.provision_id, one.record_id, None if one.record_id else one.key
        )
        for one in traces
    ]
    assert {one.state for one in traces} == {"new", "changed", "removed", "expired", "refused"}
    assert any(one.source and "Steel tap" in one.source.text for one in details)

    acme.approve(get_provision(upgraded, COMMAND_LINE, FIRST_RELEASE["staged"]))
    assert by_id(acme.records()) == by_id(FIRST_RELEASE["export_after"])
    assert (found("zinc"), pictures("P-E"), sorted(shop.news())) == (["E"], 1, ["new E", "new P-E"])
    queued = get_provision(upgraded, COMMAND_LINE, FIRST_RELEASE["queued"])
    assert counts(acme.approve(queued), "article") == {"new": 1}

    assert prune_all(upgraded)["versions"]
    assert (pictures("P-A"), pictures("P-E")) == (2, 1)
    assert [one.key for one in lineage_of(upgraded, COMMAND_LINE, record).mappings] == ["A"]
