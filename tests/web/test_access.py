"""Every route, as each of the cast."""

import io
import re
from contextlib import suppress

import pytest

from datapool.accounts import audit, ssh_keys, tokens, users
from datapool.accounts.actors import COMMAND_LINE
from datapool.accounts.signing import sign_link
from datapool.errors import Conflict
from tests.accounts.keys import KEY, public
from tests.web.routes import API, API_ACTIONS, CAST, FIELDS, FILES, FORMS, LINKED_TABS, PAGES, STRANGERS_TOO
from tests.web.things import selection_of, webhook_of


def routes(app, method):
    rules = (rule for rule in app.url_map.iter_rules() if method in rule.methods)
    return {re.sub("<.*?>", "{}", rule.rule) for rule in rules if "static" not in rule.endpoint}


def test_the_tables_here_name_every_route(app):
    def named(pages, api):
        return {
            re.sub("{.*?}", "{}", path).partition("?")[0]
            for path in (*pages, *(f"/api/v1/{one}" for one in api))
        }

    assert named([*PAGES, *(f"/{path}" for path in FILES)], API | FILES) == routes(app, "GET")
    assert named(FORMS, API_ACTIONS) == routes(app, "POST")
    assert not routes(app, "PUT") | routes(app, "PATCH") | routes(app, "DELETE")


def test_each_role_opens_what_it_may_and_nothing_else(request, ids):
    cast = [request.getfixturevalue(name) for name in CAST]
    for path, expected in PAGES.items():
        responses = [one.get(path.format(**ids), buffered=True) for one in cast]
        assert tuple(response.status_code for response in responses) == expected, path
        assert {response.headers["Cache-Control"] for response in responses} == {"no-store"}, path
    for path, expected in FILES.items():
        assert (
            tuple(one.get(f"/{path.format(**ids)}", buffered=True).status_code for one in cast) == expected
        ), path
    for path, expected in (API | FILES).items():
        assert tuple(one.api(path.format(**ids)).status_code for one in cast[:-1]) == expected[:-1], path
        assert cast[-1].get(f"/api/v1/{path.format(**ids)}").status_code == 401, path


@pytest.mark.parametrize("path", FORMS)
def test_each_role_sends_what_it_may_and_a_refusal_changes_nothing(request, pool, ids, path):
    cast = [
        (request.getfixturevalue(name), expected) for name, expected in zip(CAST, FORMS[path], strict=True)
    ]
    things = {}

    def provide():
        """What a form removes is put back for the next sender."""
        things["label"] = tokens.add_token(pool, COMMAND_LINE, supplier="acme")
        if path == "/webhooks/{webhook}/delete":
            ids["webhook"] = webhook_of(pool, request.getfixturevalue("acme"))
        if path == "/selections/{selection}/delete":
            ids["selection"] = selection_of(pool, request.getfixturevalue("acme"))
        with suppress(Conflict):
            things["fingerprint"] = ssh_keys.add_ssh_key(pool, COMMAND_LINE, "acme", public(KEY)).fingerprint
        with suppress(Conflict):
            users.add_user(pool, COMMAND_LINE, FIELDS["email"], "uploader", "acme")

    for visitor, expected in sorted(cast, key=lambda one: one[1] == 200):
        provide()
        takes_file = path.endswith(
            ("/upload", "/dry-run", "/reference", "/channels/new", "/sample", "/import")
        )
        file = {"file": (io.BytesIO(b"<a/>"), "a.xml")} if takes_file else {}
        name = {"name": "nothing"} if path == "/reference/remove" else {}
        before = audit.find_events(pool, COMMAND_LINE)[0].id
        response = visitor.post(path.format(**ids), **FIELDS, **things, **file, **name)
        if expected == 200:
            # What is missing is then the thing that the form names, and no right.
            missing = (404,) if path.endswith(("{attribute}/delete", "/reference/remove", "/forget")) else ()
            assert response.status_code in (200, 303, 400, 409, 422, *missing), visitor.email
        else:
            assert response.status_code == expected, visitor.email
            assert audit.find_events(pool, COMMAND_LINE)[0].id == before


@pytest.mark.parametrize("path", API_ACTIONS)
def test_each_token_does_what_its_role_may(request, pool, ids, stranger, path):
    statuses, body = API_ACTIONS[path]
    url = f"/api/v1/{path.format(**ids)}"
    for name, expected in zip(CAST[:-1], statuses[:-1], strict=True):
        visitor = request.getfixturevalue(name)
        if path == "webhooks/{webhook}/delete":
            url = f"/api/v1/webhooks/{webhook_of(pool, request.getfixturevalue('acme'))}/delete"
        if path == "selections/{selection}/delete":
            url = f"/api/v1/selections/{selection_of(pool, request.getfixturevalue('acme'))}/delete"
        assert visitor.client.post(url, json=body).status_code == 401, "a session is no token"
        token = tokens.add_token(pool, COMMAND_LINE, user=visitor.email)
        response = stranger.client.post(url, json=body, headers={"Authorization": f"Bearer {token}"})
        assert response.status_code in ((200, 201, 204, 400, 409, 422) if expected == 200 else (expected,)), (
            name
        )
    assert stranger.client.post(url, json=body).status_code == 401


def test_a_link_opens_its_own_report_and_nothing_else(pool, ids, stranger):
    link = {"link": sign_link(pool.settings, ids["provision"], 1)}
    opens = {
        "/sign-in",
        "/healthz",
        "/docs/api",
        "/api/v1/openapi.json",
        "/forgot-password",
        *(f"/provisions/{{provision}}{tab}" for tab in LINKED_TABS),
    }
    for path in PAGES:
        response = stranger.get(path.format(**ids).partition("?")[0], query_string=link, buffered=True)
        assert response.status_code == (200 if path in opens else PAGES[path][-1]), path
        assert response.headers["Referrer-Policy"] == "strict-origin"
    for tab in LINKED_TABS:
        earlier = f"/provisions/{ids['provision'] - 1}{tab}"
        assert stranger.get(earlier, query_string=link).status_code == 403
    for path in API:
        assert stranger.get(f"/api/v1/{path.format(**ids)}", query_string=link).status_code == 401
    for path in FORMS.keys() - {"/provisions/{provision}/questions"}:
        if FORMS[path] != STRANGERS_TOO:
            response = stranger.post(f"{path.format(**ids)}?link={link['link']}")
            assert response.status_code == FORMS[path][-1], path
    assert stranger.get(f"/provisions/{ids['provision']}").status_code == 302


def test_every_form_needs_its_own_sessions_csrf_token(ids, operator, consumer):
    for route in FORMS:
        for form in ({}, {"csrf_token": consumer.csrf_token()}):
            response = operator.client.post(route.format(**ids), data=form)
            assert (response.status_code, "form has expired" in response.text) == (400, True), route


def test_neither_restricted_values_nor_staging_reach_a_consumer(ids, consumer, uploader):
    def all_shown_to(visitor):
        responses = [visitor.get(path.format(**ids), buffered=True) for path in PAGES]
        responses += [visitor.api(path.format(**ids)) for path in API]
        # Seconds in a time can spell any price.
        return re.sub(
            r"T[\d:.]+", "", "".join(response.data.decode(errors="replace") for response in responses)
        )

    secrets = ("7.77", "SECRET_MARGIN", "Unreleased")
    suppliers_view, consumers_view = all_shown_to(uploader), all_shown_to(consumer)
    assert all(secret in suppliers_view for secret in secrets)
    assert not any(secret in consumers_view for secret in secrets)
    assert "EUR 10.00" in consumers_view
    assert consumer.api("articles?q=unreleased").json["items"] == []


def test_another_supplier_finds_nothing_of_ours(ids, outsider):
    for path in ("provisions", "articles", "products"):
        assert outsider.api(f"{path}?supplier=acme").json["items"] == []
    for path in ("/provisions", "/catalogue"):
        assert outsider.texts(f"{path}?supplier=acme", "//tbody/tr") == []


def test_each_role_lands_on_its_own_start_page(operator, uploader, consumer):
    navigation = "//nav[@aria-label='Main']/a"
    assert consumer.texts("/", f"//h1|{navigation}") == ["Catalogue", "Exports", "Webhooks", "Catalogue"]
    assert uploader.texts("/", navigation) == [
        "Provisions",
        "Upload",
        "Channels",
        "Catalogue",
        "Exports",
        "Settings",
    ]
    assert "No provisions yet" in uploader.text("/")
    assert uploader.texts("/", "//footer/a") == ["Checks"]
    assert operator.texts("/", navigation)[-1:] == ["Manage"]


def test_each_tab_of_the_settings_shows_where_it_is(administrator):
    tabs = administrator.page("/settings").xpath("//nav[@aria-label='Settings']/a")
    assert len(tabs) == 7
    for tab in tabs:
        assert administrator.texts(tab.get("href"), "//nav/a[@aria-current]") == ["Settings", tab.text]
