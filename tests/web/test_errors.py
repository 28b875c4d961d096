"""What odd requests and the pool's own mistakes look like."""

import pytest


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
