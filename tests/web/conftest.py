"""A fixed cast, each with a browser of their own."""

import io
from functools import cache

import pytest
from lxml import html

from datapool.accounts import tokens, users
from datapool.accounts.actors import COMMAND_LINE
from datapool.web import create_app
from tests.web.browsing import address, chromium, inbox, new_page, sign_in  # noqa: F401
from tests.web.things import ids  # noqa: F401


class Visitor:
    """Reads pages, and sends their forms with a CSRF token as a browser would."""

    def __init__(self, app, pool, email=None, role=None, supplier=None):
        self.client, self.pool, self.email = app.test_client(), pool, email
        self.get, self._token = self.client.get, None
        if email:
            self.password = users.add_user(pool, COMMAND_LINE, email, role, supplier)
            assert self.post("/sign-in", email=email, password=self.password).status_code == 303

    def page(self, path):
        response = self.get(path, follow_redirects=True)
        assert response.status_code == 200, response.text
        return html.fromstring(response.text)

    def texts(self, path, xpath):
        return [" ".join(found.text_content().split()) for found in self.page(path).xpath(xpath)]

    def text(self, path):
        return self.texts(path, "//main")[0]

    def csrf_token(self):
        """It lasts as long as the session."""
        if not self._token or self._token[0] != self._session():
            token = self.page("/account").xpath("//input[@name='csrf_token']/@value")[0]
            self._token = self._session(), token
        return self._token[1]

    def _session(self):
        return self.client.get_cookie("datapool_session")

    def post(self, path, headers=None, **fields):
        form = {"csrf_token": self.csrf_token(), **fields}
        return self.client.post(path, data=form, headers=headers, buffered=True)

    def act(self, path, **fields):
        """Returns the text of the page that follows."""
        response = self.post(path, **fields)
        assert response.status_code == 303, response.text
        return self.text(response.location)

    def upload(self, content, name="catalogue.xml", **fields):
        return self.post(
            "/upload", **{"supplier": "acme", "file": (io.BytesIO(content.encode()), name), **fields}
        )

    def api(self, path, method="GET", headers=(), **options):
        token = tokens.add_token(self.pool, COMMAND_LINE, user=self.email)
        headers = {"Authorization": f"Bearer {token}", **dict(headers)}
        return self.client.open(f"/api/v1/{path}", method=method, headers=headers, buffered=True, **options)


@cache
def _app(pool, settings):
    return create_app(pool)


@pytest.fixture
def app(pool):
    """Tests with equal settings share it and its compiled templates, so change it only by `monkeypatch`."""
    return _app(pool, pool.settings)


@pytest.fixture
def stranger(app, pool):
    return Visitor(app, pool)


@pytest.fixture
def operator(app, pool):
    return Visitor(app, pool, "operator@pool.example", "operator")


@pytest.fixture
def administrator(app, pool, acme):
    return Visitor(app, pool, "administrator@acme.example", "administrator", "acme")


@pytest.fixture
def reviewer(app, pool, acme):
    return Visitor(app, pool, "reviewer@acme.example", "reviewer", "acme")


@pytest.fixture
def uploader(app, pool, acme):
    return Visitor(app, pool, "uploader@acme.example", "uploader", "acme")


@pytest.fixture
def outsider(app, pool, rival):
    """Another supplier's administrator."""
    return Visitor(app, pool, "administrator@rival.example", "administrator", "rival")


@pytest.fixture
def consumer(app, pool):
    return Visitor(app, pool, "buyer@installer.example", "consumer")
