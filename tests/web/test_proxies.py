import pytest
from lxml import html

from datapool.web import create_app

PUBLIC = "https://pool.example:8443"


@pytest.fixture
def behind_proxy(pool, configure):
    """The proxy names the pool by its own address for it, as nginx does unless it is told otherwise."""
    configure(public_url=PUBLIC, trusted_proxies=1)
    client = create_app(pool).test_client()
    client.environ_base["HTTP_X_FORWARDED_PROTO"] = "https"
    return client


@pytest.mark.parametrize(
    ("page", "status"), [(PUBLIC, 422), ("https://other.example", 400), (f"{PUBLIC}0", 400)]
)
def test_only_forms_from_the_public_address_are_taken(behind_proxy, page, status):
    [token] = html.fromstring(behind_proxy.get("/sign-in").text).xpath("//input[@name='csrf_token']/@value")
    form = {"csrf_token": token, "email": "nobody@pool.example", "password": "wrong"}
    assert behind_proxy.post("/sign-in", data=form, headers={"Referer": f"{page}/"}).status_code == status


def test_redirects_name_no_host(behind_proxy):
    assert behind_proxy.get("/api/v1//products?limit=1").location == "/api/v1/products?limit=1"
    assert behind_proxy.get("/").location == "/sign-in"
