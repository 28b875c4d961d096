import pytest
from sqlalchemy import text

from datapool.accounts.actors import COMMAND_LINE, Actor
from datapool.errors import NotFound
from datapool.reports.traces import overview
from datapool.reports.traces.detail import trace_detail
from datapool.reports.traces.overview import Filters, find_traces
from datapool.reports.traces.record import lineage_of
from datapool.reports.traces.rows import keys_shown_as, shown_key
from tests.catalogues import article, catalogue, new_prices, price, price_update, update
from tests.planning import Custom, plan
from tests.planning import price as planned_price
from tests.xchanges import full, product


def story(lineage):
    return [(one.origin.provision_id, one.state, one.key, one.changed_fields) for one in lineage.traces]


def test_a_record_has_a_trace_for_each_provision_that_changed_or_refused_it(pool, acme):
    early = acme.publish(catalogue(article("A", text=None), article("B")))
    first = acme.publish(catalogue(article("A", part="P-B"), article("B")))
    dearer = acme.publish(price_update(new_prices("A", price("11"))))
    acme.reject(acme.submit(price_update(new_prices("A", price("12")))))
    refused = acme.publish(update(article("A", text=None, part="P-B")))
    record_id = acme.articles()["A"]["id"]

    lineage = lineage_of(pool, COMMAND_LINE, record_id)

    assert story(lineage) == [
        (refused.id, "refused", "A", None),
        (dearer.id, "changed", "A", ["prices"]),
        (first.id, "new", "A", None),
        (early.id, "refused", "A", None),
    ]
    assert [(one.origin.provision_id, fields) for one, fields in lineage.last_changes] == [
        (dearer.id, ["prices"]),
        (first.id, []),
    ]
    [mapping] = lineage.mappings
    assert (mapping.channel, mapping.key, mapping.state) == ("default", "A", "refused")
    assert (mapping.executed_at, mapping.changed) == (lineage.traces[0].origin.at, lineage.traces[1])
    detail = trace_detail(pool, COMMAND_LINE, dearer.id, record_id, None)
    assert (detail.source.text, detail.source.line) == (new_prices("A", price("11")), 5)
    detail = trace_detail(pool, COMMAND_LINE, early.id, None, "A")
    assert (detail.trace.record_id, [one.check for one in detail.findings]) == (record_id, ["missing-text"])


@pytest.mark.parametrize(("levels", "count", "indented"), [(3, 3, True), (200, 3, False), (3, 80_000, False)])
def test_a_source_is_not_indented_where_that_would_swell_it(pool, acme, levels, count, indented):
    own = "[" * levels + ", ".join("1" * count) + "]" * levels
    provision = acme.publish(full(product("X", Own="HERE")).replace("\n", "").replace('"HERE"', own))
    [record] = acme.records()

    source = trace_detail(pool, COMMAND_LINE, provision.id, record["id"], None).source

    assert ("\n" in source.text) == indented


def test_a_refusal_is_over_once_the_record_comes_as_it_was(pool, acme):
    good = catalogue(article("A"))
    for file in (good, catalogue(article("A", text=None)), good):
        acme.publish(file)
    assert lineage_of(pool, COMMAND_LINE, acme.articles()["A"]["id"]).mappings[0].state == "current"

    acme.publish(price_update(new_prices("A", price("11"))))

    assert lineage_of(pool, COMMAND_LINE, acme.products()["P-A"]["id"]).mappings[0].state == "current"


def test_a_skipped_record_is_executed_and_its_traces_outlive_its_mapping(pool, acme):
    file = (
        catalogue(article("A", text="Kräne"), article("B")).replace("UTF-8", "ISO-8859-1").encode("latin-1")
    )
    first, _ = acme.publish(file), acme.publish(file)
    product_id = acme.products()["P-A"]["id"]
    [mapping] = lineage_of(pool, COMMAND_LINE, product_id).mappings
    assert mapping.state == "current"
    assert mapping.executed_at > mapping.changed.origin.at
    gone = acme.publish(catalogue(article("B")))
    assert lineage_of(pool, COMMAND_LINE, product_id).mappings[0].state == "expired"
    with pool.engine.begin() as connection:
        connection.execute(text("DELETE FROM channel_mappings"))

    lineage = lineage_of(pool, COMMAND_LINE, product_id)

    assert lineage.mappings == []
    assert story(lineage) == [(gone.id, "expired", None, ["status_code"]), (first.id, "new", "A", None)]
    assert "Kräne" in trace_detail(pool, COMMAND_LINE, first.id, product_id, None).source.text


def test_a_custom_channels_traces_follow_its_stable_key(pool, acme):
    file = "range;id;number;text;price\nR;7;{};Tap;{}\n".format
    erp = Custom(acme).save(file("A", "10"), plan(planned_price(), key=["range", "id"]))
    first, renumbered = (acme.approve(erp.submit(file(number, "10"))) for number in "AB")
    refused = acme.approve(erp.submit(file("B", "10").replace("Tap", "")))
    record_id = acme.articles()["B"]["id"]

    lineage = lineage_of(pool, COMMAND_LINE, record_id)

    key = "R\x1e7"
    assert story(lineage) == [
        (refused.id, "refused", key, None),
        (renumbered.id, "changed", key, ["number"]),
        (first.id, "new", key, None),
    ]
    assert [(one.channel, one.state) for one in lineage.mappings] == [("erp", "refused")]
    assert '"number": "B"' in trace_detail(pool, COMMAND_LINE, renumbered.id, record_id, None).source.text
    assert trace_detail(pool, COMMAND_LINE, refused.id, record_id, key).findings
    found = find_traces(pool, COMMAND_LINE, Filters(key="R · 7")).items
    assert [one for one in found if one.kind == "article"] == lineage.traces


def test_the_overview_pages_through_what_its_filters_match(pool, acme, rival, monkeypatch):
    spoilt = [article(number, text=None) for number in "XYZ"]
    first = acme.publish(catalogue(article("A"), article("B"), *spoilt))
    rival.publish(catalogue(article("A"), *spoilt))
    second = acme.publish(catalogue(article("A", prices=price("11")), article("X")))
    actor = Actor("an uploader", "uploader", acme.id)

    def listed(**filters):
        found, cursor = [], None
        while True:
            page = find_traces(pool, actor, Filters(cursor=cursor, **filters))
            found += [(one.origin.provision_id, one.state, one.kind, one.key) for one in page.items]
            if not (cursor := page.next):
                return found

    whole = listed()
    assert len(whole) == 12
    for size in (1, 3):
        monkeypatch.setattr(overview, "PAGE_SIZE", size)
        assert listed() == whole
    assert listed(provision=first.id) == whole[5:]
    assert listed(state="changed", channel="default") == [(second.id, "changed", "article", "A")]
    assert [one[2:] for one in listed(state="refused")] == [("article", "X"), (None, "Y"), (None, "Z")]
    assert sorted(listed(key="X")) == sorted(one for one in whole if one[3] == "X")
    assert listed(key="Y") == [(first.id, "refused", None, "Y")]
    assert [one[1] for one in listed(key="P-B")] == ["expired", "new"]
    assert listed(channel="other") == listed(supplier="rival") == listed(supplier="rival", key="A") == []
    with pytest.raises(NotFound):
        listed(record=rival.articles()["A"]["id"])


@pytest.mark.parametrize("key", ["A", "A\x1eB", "\x1fA", "\x1fA\x1eB", "maker\x1fM1"])
def test_a_key_is_found_as_it_is_shown(key):
    assert shown_key(key).isprintable()
    assert key in keys_shown_as(shown_key(key))
