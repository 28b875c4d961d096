import re


def test_the_document_has_every_route_of_the_api(app, stranger):
    described = stranger.get("/api/v1/openapi.json").json["paths"]
    routes = {
        (method.lower(), re.sub(r"<(\w+:)?(\w+)>", r"{\2}", rule.rule))
        for rule in app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.rule.startswith("/api/") and rule.endpoint != "api_docs.openapi"
    }
    operations = {(method, path): one for path in described for method, one in described[path].items()}
    assert operations.keys() == routes, "A route needs @operation, see datapool/web/api/operations.py"
    assert [route for route, one in operations.items() if not one["summary"]] == []
    assert len({one["operationId"] for one in operations.values()}) == len(operations)


def test_the_docs_page_shows_routes_and_types_and_loads_nothing_from_other_hosts(stranger):
    page = stranger.page("/docs/api")
    assert "modified_since" in page.get_element_by_id("articles").text_content()
    assert "from_quantity" in page.get_element_by_id("type-Price").text_content()
    anchors = {f"#{name}" for name in page.xpath("//@id")}
    assert all(re.match("/(?!/)", link) or link in anchors for link in page.xpath("//@src | //@href"))
