"""Every route, as each of the cast."""

import io
import re
from contextlib import closing, suppress
from hashlib import sha256
from secrets import token_hex
from urllib.parse import parse_qsl

import pytest

from datapool.accounts import audit, consumers, ssh_keys, tokens, users
from datapool.accounts.actors import COMMAND_LINE, Actor
from datapool.accounts.signing import sign_link
from datapool.consumers import faults
from datapool.consumers.changes import ChangeFilter
from datapool.errors import Conflict
from datapool.exports import saved
from datapool.exports.downloads import Download
from datapool.exports.selections import Selection
from datapool.provisions.attribute_changes import save_attribute
from datapool.records.attributes import Attribute
from datapool.reports import outbox
from datapool.webhooks import managing
from tests.accounts.keys import KEY, public
from tests.catalogues import article, catalogue, element, media, price
from tests.parcels import packed, picture
from tests.planning import Custom, plan

CAST = ("operator", "administrator", "reviewer", "uploader", "outsider", "consumer", "stranger")
EVERYONE = (200, 200, 200, 200, 200, 200, 302)
SUPPLIERS = (200, 200, 200, 200, 200, 403, 302)
OWNERS = (200, 200, 200, 200, 404, 403, 302)
READERS = (200, 200, 200, 200, 404, 200, 302)
REVIEWERS = (200, 200, 200, 403, 404, 403, 302)
ADMINISTRATORS = (200, 200, 403, 403, 404, 403, 302)
WEBHOOK_OWNERS = (200, 200, 403, 403, 404, 404, 302)
COMPANY = (200, 200, 200, 200, 404, 404, 302)
SELECTION_ACTIONS = ("", "/delete", "/schedule", "/schedule/run", "/schedule/remove")
WEBHOOK_USERS = (200, 200, 403, 403, 200, 200, 302)
WEBHOOK_ACTIONS = ("", "/secret", "/test", "/suspend", "/resume", "/delete")
FETCHING = "/suppliers/{supplier}/channels/{channel}/fetching"
CUSTOM = "/suppliers/{supplier}/channels/{custom}"
OPERATOR = (200, 403, 403, 403, 403, 403, 302)
CONSUMERS = (403, 403, 403, 403, 403, 200, 302)
STRANGERS_TOO = (200,) * 7
ONLY_BY_LINK = (403,) * 7
LINKED_TABS = ("", "/questions", "/statistics", "/review", "/changes", "/progress", "/findings.xlsx")
PAGES = {
    "/": (302,) * 7,
    "/sign-in": (302, 302, 302, 302, 302, 302, 200),
    "/healthz": STRANGERS_TOO,
    "/metrics": (404,) * 7,
    "/docs/api": STRANGERS_TOO,
    "/api/v1/openapi.json": STRANGERS_TOO,
    "/forgot-password": STRANGERS_TOO,
    "/password": ONLY_BY_LINK,
    "/set-up": ONLY_BY_LINK,
    "/account": EVERYONE,
    "/catalogue": EVERYONE,
    "/clean-set": EVERYONE,
    "/faults": EVERYONE,
    "/products/{product}": READERS,
    "/articles/{article}": READERS,
    "/upload": SUPPLIERS,
    "/provisions": SUPPLIERS,
    **{f"/provisions/{{provision}}{tab}": OWNERS for tab in (*LINKED_TABS, "/history", "/file")},
    "/traces": SUPPLIERS,
    "/traces?record={article}": OWNERS,
    "/traces/{published}?record={article}": OWNERS,
    "/checks": EVERYONE,
    "/dry-run": SUPPLIERS,
    "/settings": (302, 302, 302, 302, 302, 403, 302),
    "/suppliers/{supplier}/settings": OWNERS,
    **{f"/suppliers/{{supplier}}/{tab}": ADMINISTRATORS for tab in ("company", "people", "machines")},
    "/suppliers/{supplier}/access": ADMINISTRATORS,
    **{f"/suppliers/{{supplier}}/attributes{part}": OWNERS for part in ("", "/{attribute}")},
    FETCHING: ADMINISTRATORS,
    "/exports": EVERYONE,
    "/exports/{export}/losses": COMPANY,
    "/template.xlsx": SUPPLIERS,
    **{f"/selections/{{selection}}{part}": COMPANY for part in ("", "/export")},
    "/channels": SUPPLIERS,
    "/channels/new": (200, 200, 200, 403, 200, 403, 302),
    **{CUSTOM + part: OWNERS for part in ("", "/versions", "/versions/{version}.toml", "/records")},
    "/webhooks": WEBHOOK_USERS,
    "/webhooks/new": WEBHOOK_USERS,
    "/webhooks/{webhook}": WEBHOOK_OWNERS,
    "/suppliers": OPERATOR,
    "/suppliers/new": OPERATOR,
    "/consumers": OPERATOR,
    "/consumers/{consumer}": OPERATOR,
    "/operators": OPERATOR,
    "/lanes": OPERATOR,
    "/workers": OPERATOR,
    "/audit-log": OPERATOR,
    "/reference": OPERATOR,
    "/mailbox": OPERATOR,
    "/mailbox/{mail}": OPERATOR,
    "/mailbox/{mail}/html": OPERATOR,
}
# Here 200 stands for any answer but a refusal of the sender. Each form is sent with FIELDS.
FORMS = {
    "/sign-in": STRANGERS_TOO,
    "/sign-out": EVERYONE,
    "/forgot-password": STRANGERS_TOO,
    "/password": ONLY_BY_LINK,
    "/set-up": ONLY_BY_LINK,
    "/account/password": EVERYONE,
    "/account/tokens": EVERYONE,
    "/faults": CONSUMERS,
    "/faults/{fault}/resolve": OWNERS,
    "/account/tokens/revoke": (200, 200, 404, 404, 404, 404, 302),
    "/upload": OWNERS,
    "/dry-run": OWNERS,
    **{f"/provisions/{{provision}}/{action}": REVIEWERS for action in ("tick", "approve", "reject")},
    **{f"/provisions/{{provision}}/{action}": OWNERS for action in ("withdraw", "restore", "questions")},
    "/suppliers/{supplier}/settings/forget": OWNERS,
    **{
        f"/suppliers/{{supplier}}/settings/{part}": REVIEWERS
        for part in ("thresholds", "automatic", "channel")
    },
    **{f"/suppliers/{{supplier}}/{part}": ADMINISTRATORS for part in ("company", "people", "machines")},
    **{f"/suppliers/{{supplier}}/access/{part}": ADMINISTRATORS for part in ("visibility", "grant")},
    **{
        f"/suppliers/{{supplier}}/attributes{part}": REVIEWERS
        for part in ("", "/calculate-again", "/{attribute}", "/{attribute}/delete")
    },
    "/suppliers/{supplier}/keys": ADMINISTRATORS,
    "/suppliers/{supplier}/keys/remove": ADMINISTRATORS,
    **{f"/people/{action}": ADMINISTRATORS for action in ("role", "link", "remove")},
    "/suppliers/new": OPERATOR,
    "/channels/new": REVIEWERS,
    **{CUSTOM + action: OWNERS for action in ("", "/preview", "/deliver")},
    **{CUSTOM + action: REVIEWERS for action in ("/sample", "/import", "/hand-over")},
    "/suppliers/{supplier}/channels/{channel}/delete": REVIEWERS,
    **{FETCHING + action: ADMINISTRATORS for action in ("", "/run", "/remove")},
    "/webhooks/new": WEBHOOK_USERS,
    **{f"/webhooks/{{webhook}}{action}": WEBHOOK_OWNERS for action in WEBHOOK_ACTIONS},
    "/exports": EVERYONE,
    "/selections": WEBHOOK_USERS,
    **{f"/selections/{{selection}}{action}": WEBHOOK_OWNERS for action in SELECTION_ACTIONS},
    "/suppliers/{supplier}/suspend": OPERATOR,
    "/suppliers/{supplier}/resume": OPERATOR,
    "/consumers": OPERATOR,
    **{f"/consumers/{{consumer}}{part}": OPERATOR for part in ("", "/name", "/people")},
    "/operators": OPERATOR,
    "/checks": OPERATOR,
    "/reference": OPERATOR,
    "/reference/remove": OPERATOR,
}
FIELDS = dict(
    parse_qsl(
        "supplier=acme&email=colleague@acme.example&role=reviewer&channel=default&run=1&subject=statistics"
        "&when=now&reason=No.&allowed=false&check=mass-removal&choice=keep&severity=warning&heir=default"
        "&record_id=0"
    )
)
API = {
    "products": EVERYONE,
    "articles": EVERYONE,
    "clean-set": EVERYONE,
    "search": EVERYONE,
    "faults": EVERYONE,
    "products/{product}/offers": READERS,
    "products/{product}/history": READERS,
    "articles/{article}/history": READERS,
    "changes": EVERYONE,
    "products/{product}": READERS,
    "articles/{article}": READERS,
    **dict.fromkeys(("export", "exports", "selections"), EVERYONE),
    **dict.fromkeys(
        ("exports/{export}", "exports/{export}/losses", "selections/{selection}/export"), COMPANY
    ),
    "webhooks": WEBHOOK_USERS,
    **{f"webhooks/{{webhook}}{part}": WEBHOOK_OWNERS for part in ("", "/log")},
    "provisions": SUPPLIERS,
    "provisions/{provision}": OWNERS,
    "provisions/{provision}/findings": OWNERS,
    "provisions/{provision}/questions": OWNERS,
}
# Each with a body that is well-formed.
API_ACTIONS = {
    **{f"{kind}/batch": (EVERYONE, {"numbers": ["A"]}) for kind in ("products", "articles")},
    "faults": (CONSUMERS, {"record_id": 0, "text": ""}),
    "faults/{fault}/resolve": (OWNERS, {}),
    "provisions?supplier=acme": (OWNERS, {}),
    "records?supplier=acme": (OWNERS, {}),
    "selections": (WEBHOOK_USERS, {"name": "All", "selection": {}}),
    "selections/{selection}": (WEBHOOK_OWNERS, {"name": "All", "selection": {}}),
    "selections/{selection}/delete": (WEBHOOK_OWNERS, {}),
    "webhooks": (WEBHOOK_USERS, {"url": "nowhere"}),
    **{f"webhooks/{{webhook}}{action}": (WEBHOOK_OWNERS, {}) for action in WEBHOOK_ACTIONS},
    "provisions/{provision}/answer": (OWNERS, {"run": 1, "check": "mass-removal", "choice": "keep"}),
    "provisions/{provision}/tick": (REVIEWERS, {"run": 1, "subject": "statistics"}),
    "provisions/{provision}/approve": (REVIEWERS, {"run": 1}),
    "provisions/{provision}/reject": (REVIEWERS, {"run": 1, "reason": "No."}),
    "provisions/{provision}/withdraw": (OWNERS, {}),
}
# Both on the pages and in the API.
FILES = {
    f"{where}products/{{product}}/media/{{{file}}}{size}": expected
    for where, file, expected in (
        ("", "picture", READERS),
        ("provisions/{provision}/", "new_picture", OWNERS),
    )
    for size in ("", "/thumbnail")
}


def webhook_of(pool, supplier):
    administrator = Actor("an administrator", "administrator", supplier.id)
    return managing.add_webhook(pool, administrator, "https://acme.invalid/", ChangeFilter())[0].id


def selection_of(pool, supplier):
    administrator = Actor("an administrator", "administrator", supplier.id)
    return saved.add_selection(pool, administrator, token_hex(), Selection()).id


def export_of(pool, supplier):
    with closing(Download(pool, Actor("an uploader", "uploader", supplier.id), Selection("csv"))) as download:
        return download.export.id


@pytest.fixture
def ids(pool, acme):
    """A published article with restricted values, and a staged provision that changes it."""
    prices = price("10") + price("7.77", "net_customer")
    red, blue = picture("red"), picture("blue")
    first = catalogue(article("A", element("SECRET_MARGIN", "hush") + media("a.png"), prices=prices))
    published = acme.publish(packed({"data.xml": first, "a.png": red}))
    second = catalogue(article("A", media("a.png"), text="Unreleased"), article("B", text="Unreleased"))
    staged = acme.submit(packed({"data.xml": second, "a.png": blue}))
    outbox.send_due(pool)
    reporter = tokens.actor_by_token(pool, tokens.add_token(pool, COMMAND_LINE, consumer="A reporter"))
    save_attribute(pool, COMMAND_LINE, "acme", Attribute("color", "text"))
    return {
        "attribute": "color",
        "published": published.id,
        "provision": staged.id,
        "fault": faults.report_fault(pool, reporter, acme.articles()["A"]["id"], "Wrong.").id,
        "picture": sha256(red).hexdigest(),
        "new_picture": sha256(blue).hexdigest(),
        "supplier": "acme",
        "custom": Custom(acme).save("number,text\nA,Tap\n", plan()).name,
        "version": 1,
        "webhook": webhook_of(pool, acme),
        "selection": selection_of(pool, acme),
        "export": export_of(pool, acme),
        "channel": "default",
        "consumer": consumers.add_consumer(pool, COMMAND_LINE, "A shop").id,
        "article": acme.articles()["A"]["id"],
        "product": acme.products()["P-A"]["id"],
        "mail": outbox.mailbox(pool, COMMAND_LINE)[0].id,
    }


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


@pytest.mark.parametrize("odd", ["%00", "9" * 40, "-1", "%ff%27%5C:*", "x" * 600], ids=lambda odd: odd[:12])
def test_odd_parameters_are_never_a_server_error(ids, operator, odd):
    takes = {
        "/catalogue": ("q", "supplier", "brand", "etim_class", "feature", "expired", "cursor"),
        "/clean-set": ("q", "supplier", "cursor"),
        "/faults": ("state", "supplier", "cursor"),
        "/provisions": ("supplier", "state", "cursor"),
        "/provisions/{provision}/changes": ("kind", "change", "field", "q", "cursor"),
        "/provisions/{provision}/review": ("check", "cursor", "link"),
        "/provisions/{provision}/questions": ("check", "choice"),
        "/products/{product}": ("cursor", "history"),
        "/mailbox": ("cursor",),
        "/audit-log": ("supplier", "action", "q", "since", "until", "cursor"),
    }
    for path, names in takes.items():
        for name in names:
            assert operator.get(f"{path.format(**ids)}?{name}={odd}").status_code in (200, 400), (path, name)
    for name in ("supplier", "gtin", "number", "q", "modified_since", "cursor", "limit"):
        assert operator.api(f"articles?{name}={odd}").status_code in (200, 400), name
    for subject in ("provisions", "products", "articles", "mailbox", "consumers"):
        assert operator.get(f"/{subject}/{odd}").status_code == 404
        assert operator.api(f"{subject}/{odd}").status_code == 404


def test_a_fault_gives_a_friendly_page_and_its_details_go_to_the_log(app, consumer, caplog, monkeypatch):
    for view in ("catalogue.search", "api.articles"):
        monkeypatch.setitem(app.view_functions, view, lambda **_: 1 / 0)
    page, problem = consumer.get("/catalogue"), consumer.api("articles")
    assert (page.status_code, problem.json["status"]) == (500, 500)
    assert "Something went wrong" in page.text
    assert "ZeroDivisionError" in caplog.text
    assert "division" not in (page.text + problem.text).lower()
