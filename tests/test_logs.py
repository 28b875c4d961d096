import io
import json
import logging

import pytest
from msgspec.structs import replace
from sqlalchemy.exc import IntegrityError

from datapool.accounts import tokens, users
from datapool.accounts.actors import COMMAND_LINE, THE_POOL
from datapool.accounts.models import User
from datapool.accounts.signing import sign_link
from datapool.logs import Lines, about
from datapool.provisions import lane, processing, queries
from datapool.provisions.models import State
from datapool.provisions.states import move
from tests.catalogues import article, catalogue

log = logging.getLogger("a.library")


@pytest.fixture
def logged(pool, caplog):
    """Starts a log of that format, and returns what gives its lines."""
    caplog.set_level(logging.INFO, "datapool")
    handler = logging.StreamHandler(stream := io.StringIO())

    def start(form):
        handler.setFormatter(Lines(replace(pool.settings, log_format=form)))
        logging.getLogger().addHandler(handler)
        return lambda: list(map(json.loads if form == "json" else str, stream.getvalue().splitlines()))

    yield start
    logging.getLogger().removeHandler(handler)


def test_each_change_of_state_has_one_line_once_it_is_committed(pool, acme, logged):
    lines = logged("json")
    staged = acme.submit(catalogue(article("A")))
    with pool.sessions() as session:
        move(session, THE_POOL, queries.load(session, THE_POOL, staged.id), State.rejected)
        session.rollback()
        session.commit()
    acme.approve(staged)

    assert [(one["state"], one["by"]) for one in lines()] == [
        *[("queued", "command line"), ("processing", "the pool"), ("staged", "the pool")],
        *[("approved", "command line"), ("published", "the pool")],
    ]
    assert {(one["provision"], one["supplier"], one["level"]) for one in lines()} == {
        (staged.id, "acme", "info")
    }


def test_every_line_during_the_work_names_the_provision(pool, acme, logged, monkeypatch):
    def break_off(*_):
        log.warning("Something is odd")
        raise ValueError("a bug")

    lines = logged("json")
    monkeypatch.setattr(processing, "stage", break_off)
    failed = acme.submit(catalogue(article("A")))
    monkeypatch.setattr(lane, "process", break_off)
    queued = acme.upload(catalogue(article("A")))
    try:
        acme.settle(queued)
    except ValueError:
        log.error("A worker caught it")
    log.warning("Afterwards")

    *during, last = lines()
    assert [one["provision"] for one in during] == [failed.id] * 11 + [queued.id] * 3
    assert sum("ValueError: a bug" in one.get("exception", "") for one in during) == 3
    assert "provision" not in last


def test_a_readable_line_cannot_be_forged(logged):
    lines = logged("text")
    with about(provision=7, supplier="acme"):
        log.warning("No %s", "file\n2027-01-01 ERROR")
    first, second = lines()
    assert first.endswith("+00:00 WARNING a.library provision=7 supplier=acme: No file")
    assert second == "    2027-01-01 ERROR"


@pytest.mark.parametrize("form", ["text", "json"])
def test_no_secret_is_logged_even_if_a_library_quotes_it(pool, acme, logged, form):
    link, token = sign_link(pool.settings, 1, 1), tokens.add_token(pool, COMMAND_LINE, supplier="acme")
    users.add_user(pool, COMMAND_LINE, "ann@acme.example", "uploader", "acme")
    with pool.transaction() as session:
        key = session.query(User).one().session_key
    lines, password = logged(form), "hunter2"
    log.error("Error handling request GET /provisions/1?link=%s&next=%%3Flink%%3D%s", link, link)
    log.error("Bad header Bearer %s", token)
    log.error("No smtp://ann:%s@mail.example, no host=db password=%s", f"p@{password}", password)
    for role in ("operator", "uploader"):
        with pytest.raises(IntegrityError) as refused, pool.transaction() as session:
            session.add(User(email="bob@acme.example", role=role, session_key=key))
        log.error("It broke off", exc_info=refused.value)

    written = str(lines())
    assert "mail.example" in written and "users_supplier_check" in written
    assert [secret for secret in (link[-20:], token, password, key) if secret in written] == []


@pytest.mark.parametrize("form", ["text", "json"])
def test_a_file_name_that_is_no_text_can_be_logged(pool, form):
    record = logging.makeLogRecord({"name": "a.library", "msg": "No file \udcff"})

    assert "No file" in Lines(replace(pool.settings, log_format=form)).format(record)
