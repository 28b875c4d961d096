from datetime import timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families
from redis import Redis
from sqlalchemy import text

from datapool.accounts.actors import COMMAND_LINE
from datapool.consumers.changes import ChangeFilter
from datapool.outbound.schedules import ScheduleForm
from datapool.provisions import fetching, review
from datapool.retention import pruning
from datapool.web import create_app
from datapool.webhooks import managing
from tests.catalogues import article, catalogue

TOKEN = "sixteen-or-more-characters"
HOUR = pytest.approx(3600, abs=60)


@pytest.fixture
def client(pool, configure):
    configure(metrics_token=TOKEN)
    return create_app(pool).test_client()


def scraped(client):
    response = client.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"})
    return {
        " ".join([one.name.removeprefix("datapool_"), *one.labels.values()]): one.value
        for family in text_string_to_metric_families(response.text)
        for one in family.samples
    }


def set_back(pool, table, column):
    with pool.engine.begin() as connection:
        connection.execute(
            text(f"UPDATE {table} SET {column} = {column} - :age"), {"age": timedelta(hours=1)}
        )


def test_only_its_own_token_opens_the_metrics(client, operator):
    for given in ("", "Bearer", "Bearer é", f"Bearer {TOKEN}x", f"Basic {TOKEN}"):
        assert client.get("/metrics", headers={"Authorization": given}).status_code == 401
    assert operator.get("/metrics").status_code == 401
    assert client.get("/api/v1/products", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 401
    assert {name for name, value in scraped(client).items() if value} == {"redis_up"}


def test_the_metrics_count_work_and_backlogs(pool, client, acme, rival):
    managing.add_webhook(pool, COMMAND_LINE, "https://shop.invalid/", ChangeFilter())
    form = ScheduleForm(address="https://acme.invalid/a.xml", cron="0 6 * * *")
    fetching.save_import(pool, COMMAND_LINE, "acme", "default", form)
    acme.publish(catalogue(article("A")))
    acme.submit("<broken")
    rival.upload(catalogue(article("R")))
    pruning.prune(pool)
    for table, column in (("provisions", "state_since"), ("mails", "created_at"), ("positions", "at")):
        set_back(pool, table, column)
    with pool.engine.begin() as connection:
        connection.execute(text("UPDATE schedules SET failures = 2, due_at = now() - interval '1 hour'"))

    expected = {
        "provisions published": 1,
        "provisions failed": 1,
        "provisions queued": 1,
        "provisions staged": 0,
        "due_lanes false": 1,
        "due_lanes true": 0,
        "oldest_due_provision_seconds false": HOUR,
        "step_duration_seconds_count staging": 2,
        "step_duration_seconds_bucket 60.0 publishing": 1,
        "unsent_mails": 3,
        "oldest_unsent_mail_seconds": HOUR,
        "webhooks active": 1,
        "webhooks_behind": 1,
        "webhook_lag_seconds": HOUR,
        "failing_schedules import": 1,
        "oldest_due_schedule_seconds": HOUR,
        "workers lanes": 0,
    }
    metrics = scraped(client)
    assert {name: metrics[name] for name in expected} == expected
    assert metrics["pruned_timestamp_seconds"] and metrics["step_duration_seconds_sum staging"]


def test_waiting_behind_a_reviewer_is_not_being_overdue(pool, client, acme):
    staged = acme.submit(catalogue(article("A")))
    acme.upload(catalogue(article("B")))
    set_back(pool, "provisions", "state_since")
    assert scraped(client)["due_lanes false"] == 0

    review.reject(pool, COMMAND_LINE, staged.id, "No.")

    assert 0 < scraped(client)["oldest_due_provision_seconds false"] < 60


def test_the_rest_is_served_while_redis_is_down(pool, client, monkeypatch, tmp_path):
    monkeypatch.setattr(pool, "redis", Redis.from_url(f"unix://{tmp_path}/none"))
    metrics = scraped(client)
    assert (metrics["redis_up"], metrics["provisions queued"]) == (0, 0)
