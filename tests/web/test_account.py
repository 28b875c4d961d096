"""Signing in, passwords, tokens and the secret key."""

import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from datapool.accounts.signing import secret_key
from datapool.web import create_app


def test_signing_in_returns_to_the_page_that_was_asked_for(stranger, consumer):
    form = stranger.page("/catalogue?q=tap").forms[0]
    fields = {**form.fields, "email": f" {consumer.email.upper()}", "password": consumer.password}
    assert stranger.client.post(form.action, data=fields).location == "/catalogue?q=tap"


@pytest.mark.parametrize(
    "elsewhere", ["https://a.example/", "//a.example", "/\\a.example", "/\t/a.example", "javascript:1", "/\n"]
)
def test_signing_in_never_leads_to_another_site(stranger, consumer, elsewhere):
    assert (
        stranger.post("/sign-in", email=consumer.email, password=consumer.password, next=elsewhere).location
        == "/"
    )


def test_wrong_passwords_are_limited_for_that_account(pool, stranger, consumer, operator):
    attempts = [stranger.post("/sign-in", email=consumer.email, password="wrong") for _ in range(11)]
    assert [attempt.status_code for attempt in attempts] == [422] * 10 + [429]
    assert (
        stranger.post("/sign-in", email=consumer.email.upper(), password=consumer.password).status_code == 429
    )
    assert pool.redis.keys("LIMITS*")
    assert stranger.post("/sign-in", email=operator.email, password=operator.password).status_code == 303


def test_signing_out_ends_the_session(consumer):
    assert "Sign in" in consumer.act("/sign-out")
    assert consumer.get("/catalogue").status_code == 302


def test_signing_out_ends_a_copied_cookie_and_no_other_session(app, consumer, stranger):
    stranger.post("/sign-in", email=consumer.email, password=consumer.password)
    copy = app.test_client()
    copy.set_cookie("datapool_session", consumer.client.get_cookie("datapool_session").value)
    assert copy.get("/account").status_code == 200
    consumer.act("/sign-out")
    assert (copy.get("/account").status_code, stranger.get("/account").status_code) == (302, 200)


def test_wrong_current_passwords_are_limited(consumer):
    new = {"new": "a long enough phrase", "repeated": "a long enough phrase"}
    guesses = [*["wrong"] * 10, consumer.password]
    answers = [consumer.post("/account/password", current=guess, **new).status_code for guess in guesses]
    assert answers == [303] * 10 + [429]


def test_a_new_password_ends_the_other_sessions_only(consumer, stranger):
    stranger.post("/sign-in", email=consumer.email, password=consumer.password)
    new = {"new": "a long enough phrase", "repeated": "a long enough phrase"}
    assert "not right" in consumer.act("/account/password", current="wrong", **new)
    assert "differ" in consumer.act(
        "/account/password", current=consumer.password, new=new["new"], repeated="x"
    )
    assert stranger.get("/account").status_code == 200
    assert "is changed" in consumer.act("/account/password", current=consumer.password, **new)
    assert (consumer.get("/account").status_code, stranger.get("/account").status_code) == (200, 302)


def test_a_token_is_shown_once_and_works_until_its_owner_revokes_it(consumer, uploader):
    token = consumer.post("/account/tokens").text.partition('id="token" value="')[2].partition('"')[0]
    header = {"Authorization": f"Bearer {token}"}
    assert token not in consumer.get("/account").text
    label = consumer.page("/account").xpath("//input[@name='label']/@value")[0]
    assert uploader.post("/account/tokens/revoke", label=label).status_code == 404
    assert consumer.get("/api/v1/articles", headers=header).status_code == 200
    consumer.act("/account/tokens/revoke", label=label)
    assert consumer.get("/api/v1/articles", headers=header).status_code == 401


@pytest.mark.parametrize("url", ["http://localhost", "https://localhost"])
def test_the_cookie_is_closed_to_scripts_and_secure_under_https(pool, configure, url):
    configure(public_url=url)
    cookie = create_app(pool).test_client().get("/sign-in").headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Lax" in cookie
    assert ("; Secure" in cookie) == url.startswith("https")


def test_servers_that_start_together_share_one_private_secret_key(pool, configure, tmp_path):
    configure(home=tmp_path)
    with ThreadPoolExecutor(4) as threads:
        keys = set(threads.map(secret_key, [pool.settings] * 4))
    [file] = tmp_path.iterdir()
    assert keys == {file.read_text(), create_app(pool).secret_key} and len(file.read_text()) == 64
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    configure(secret_key="chosen by the operator")
    assert create_app(pool).secret_key == "chosen by the operator"
