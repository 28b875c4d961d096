"""The verdict, the score and the charts, and reports too large for one page."""

import io

import pytest
from python_calamine import CalamineWorkbook
from sqlalchemy import update

from datapool.accounts.actors import COMMAND_LINE
from datapool.formats.parameters import Parameters
from datapool.provisions import preferences
from datapool.provisions.models import findings
from datapool.provisions.summary import Summary, Tally
from datapool.reports import change_search, reviews, workbook
from datapool.reports.changes import changes
from datapool.reports.charts import price_spread
from datapool.reports.quality import quality, trend
from datapool.reports.verdict import verdict
from tests.catalogues import article, catalogue, gtin, price


def priced(*amounts):
    return catalogue(*(article(f"A{n}", prices=price(amount)) for n, amount in enumerate(amounts)))


def test_the_score_follows_its_formula():
    articles = Tally({"new": 9, "refused": 1})
    articles.filled.change = {"status_code": 9, "prices": 9}
    summary = Summary(articles=articles, findings={"a": 2, "b": 7})
    summary.severities = {"a": "warning", "b": "action"}
    assert [part.points for part in quality(summary).parts] == [36, 24, 15]
    assert (quality(summary).score, quality(Summary())) == (75, None)


def test_the_trend_has_the_suppliers_published_provisions_and_this_one(acme, rival, pool):
    first = acme.publish(catalogue(article("A")))
    rival.publish(catalogue(article("A")))
    acme.reject(acme.submit(catalogue(article("A"))))
    last = acme.submit(catalogue(article("A", gtin=gtin(1))))
    assert list(trend(pool, last).items()) == [(first.id, 82), (last.id, 88)]


@pytest.mark.parametrize(("amount", "tone"), [("10.5", "safe"), ("13", "doubtful"), ("1000", "risky")])
def test_the_verdict_weighs_price_moves(acme, amount, tone):
    acme.publish(priced("10"))
    assert verdict(acme.as_delivered(acme.submit(priced(amount)))).tone == tone


def test_the_spread_leaves_out_prices_that_are_held_back(acme):
    acme.publish(priced("10", "10", "10"))
    spread = price_spread(acme.submit(priced("10.2", "7", "1000")).summary)
    assert [tuple(band) for band in spread if band.prices] == [(-50, -20, 1), (0, 5, 1)]


@pytest.mark.parametrize("show_all", [False, True])
def test_pages_have_each_message_once_and_new_ones_first(acme, pool, monkeypatch, show_all):
    monkeypatch.setattr(reviews, "SHOWN_MESSAGES", 2)
    preferences.set_channel(pool, COMMAND_LINE, "acme", "default", Parameters(show_all_messages=show_all))
    wrong = [article(f"A{n}", gtin="4006381333932") for n in range(20)]
    acme.publish(catalogue(*wrong[:7]))
    provision = acme.submit(catalogue(*wrong))
    with pool.engine.begin() as connection:
        for lines, line in (((13, 17), 13), ((19, 23), None), ((9, 11), None)):
            connection.execute(update(findings).where(findings.c.line.between(*lines)).values(line=line))

    pages = [reviews.findings_page(pool, provision, "gtin-check-digit", None)]
    while pages[-1].next:
        pages.append(reviews.findings_page(pool, provision, "gtin-check-digit", pages[-1].next))

    rows = [row for page in pages for row in page.rows]
    assert [known for _, known in rows] == ([False] * 13 + [True] * 7 if show_all else [False] * 2)
    assert len({finding.key for finding, _ in rows}) == len(rows)


def test_a_search_that_runs_out_of_time_goes_on_where_it_stopped(acme, pool, monkeypatch):
    monkeypatch.setattr(change_search, "STRETCH", 4)
    monkeypatch.setattr(change_search, "SEARCH_SECONDS", 0)
    provision = acme.submit(
        catalogue(*(article(f"A{n}", text="Tap" if n % 3 else "Elbow") for n in range(10)))
    )

    pages = [changes(pool, provision, kind="article", q="elbow")]
    while pages[-1].unfinished:
        pages.append(changes(pool, provision, kind="article", q="elbow", after=pages[-1].next))

    assert len(pages) > 4
    assert [one.number for page in pages for one in page.items] == ["A0", "A3", "A6", "A9"]


def test_the_workbook_keeps_text_as_text_and_goes_on_in_another_sheet(acme, pool, monkeypatch):
    monkeypatch.setattr(workbook, "ROWS_A_SHEET", 2)
    numbers = ["007", "=1+1", "<r>a&b</r>", "1E5"]
    escaped = (one.replace("&", "&amp;").replace("<", "&lt;") for one in numbers)
    provision = acme.submit(catalogue(*(article(number, gtin="04006381333932") for number in escaped)))

    workbook.write_findings(pool, provision, file := io.BytesIO())

    book = CalamineWorkbook.from_filelike(io.BytesIO(file.getvalue()))
    assert book.sheet_names == ["Findings 1", "Findings 2", "What to do"]
    sheets = [book.get_sheet_by_index(index, load_merged_cells=False) for index in (0, 1)]
    rows = [row for sheet in sheets for row in sheet.to_python()[1:]]
    assert [(row[0], row[1], row[6]) for row in rows] == [
        (line, number, "04006381333932") for line, number in enumerate(numbers, 5)
    ]
