"""Answering questions, signed in and by an e-mailed link."""

import re
from datetime import timedelta

import pytest

from datapool.accounts import signing
from datapool.accounts.actors import COMMAND_LINE
from datapool.errors import Forbidden
from datapool.provisions import review
from datapool.reports import outbox
from tests.catalogues import article, catalogue, price

NUMBERS = ("A", "B", "C 1,5", "D")


@pytest.fixture
def waiting(acme):
    acme.publish(catalogue(*map(article, NUMBERS)))
    jumping = [article(number, prices=price("1000")) for number in NUMBERS]
    return acme.submit(catalogue(*jumping, article("E", unit="heap"), article("F", unit="pile")))


@pytest.fixture
def path(waiting):
    return f"/provisions/{waiting.id}/questions"


@pytest.fixture
def links(pool, waiting):
    outbox.send_due(pool)
    text = outbox.mailbox(pool, COMMAND_LINE)[0].text
    found = re.findall(r"(/provisions/\S+check=(\S+)&choice=(\w+)&\S+)#", text)
    return {(check, choice): url for url, check, choice in found}


def send(visitor, url, check, **fields):
    [form] = visitor.page(url).xpath(f"//section[@id='{check}']//form")
    return visitor.client.post(form.action.partition("#")[0], data=dict(form.form_values()) | fields)


def test_a_waiting_provision_opens_on_its_questions(uploader, waiting):
    text = uploader.text(f"/provisions/{waiting.id}")
    assert "Not ready: 2 questions" in text and "Prices jump 4 cases" in text
    assert "Keep applies now These articles keep their old prices" in text


def test_records_are_excepted_by_tick_and_by_typed_number(acme, uploader, waiting, path):
    fields = {"choice": "accept", "except": "A", "numbers": " C 1,5 \r\n\r\nA; D"}
    assert send(uploader, path, "price-jump", **fields).status_code == 303
    assert "This page follows the work" in uploader.text(path)
    acme.approve(acme.answer(acme.settle(waiting), "unknown-value", "keep"))
    assert [acme.articles()[one]["prices"][0]["amount"] for one in NUMBERS] == ["10", "1000", "10", "10"]
    assert "Save this answer" not in uploader.text(path)


def test_a_mistyped_number_is_named_and_the_form_keeps_what_was_typed(acme, uploader, waiting, path):
    response = send(uploader, path, "price-jump", choice="accept", numbers="A\nE")
    assert (response.status_code, acme.settle(waiting).answers) == (422, {})
    assert all(said in response.text for said in ("not affect E", 'value="accept" checked', ">A\nE<"))


def test_unknown_values_are_mapped(acme, uploader, waiting, path):
    [name] = uploader.page(path).xpath("//input[@aria-label='Code for heap']/@name")
    assert "not a unit" in send(uploader, path, "unknown-value", choice="map", **{name: "nope"}).text
    send(uploader, path, "unknown-value", choice="map", **{name: " BX "})
    acme.approve(acme.answer(acme.settle(waiting), "price-jump", "keep"))
    assert [acme.articles()[one]["ordering"]["unit"] for one in "EF"] == ["BX", "pile"]


def test_a_link_preselects_and_still_works_after_another_answer(acme, stranger, waiting, links):
    accept = links["price-jump", "accept"]
    assert stranger.page(accept).xpath("//*[@id='price-jump']//input[@checked]/@value") == ["accept"]
    assert acme.settle(waiting).answers == {}
    assert "This page follows" in stranger.text(
        send(stranger, accept, "price-jump").location.partition("#")[0]
    )
    acme.settle(waiting)
    send(stranger, links["unknown-value", "keep"], "unknown-value")
    provision = acme.settle(waiting)
    assert (provision.state, provision.run.number) == ("staged", 2)


def test_every_address_on_a_link_holders_pages_opens(stranger, outsider, links):
    for visitor in (stranger, outsider):
        for tab in visitor.page(links["price-jump", "keep"]).xpath("//nav[@aria-label='Report']/a/@href"):
            for url in visitor.page(tab).xpath("//main//a[not(contains(@href, 'sign-in'))]/@href"):
                assert visitor.get(url, buffered=True).status_code == 200, url


def test_a_link_neither_remembers_nor_decides(pool, acme, stranger, waiting, links):
    assert send(stranger, links["price-jump", "accept"], "price-jump", remember="true").status_code == 403
    holder = signing.link_holder(pool.settings, signing.sign_link(pool.settings, waiting.id, 1))
    with pytest.raises(Forbidden):
        review.withdraw(pool, holder, waiting.id)
    assert acme.settle(waiting).answers == {}


def test_an_expired_or_cut_link_says_so_and_offers_to_sign_in(stranger, uploader, links, monkeypatch):
    url = links["price-jump", "accept"]
    assert "not valid" in stranger.get(url[:-9]).text
    monkeypatch.setattr(signing, "LINK_LIFETIME", timedelta(seconds=-1))
    response = stranger.get(url)
    assert response.status_code == 403
    assert "has expired" in response.text and "/sign-in?next=/provisions/" in response.text
    assert url.rpartition("=")[2] not in response.text
    assert "Do this for later provisions too" in uploader.text(url)


def test_an_answer_to_an_earlier_run_is_refused(acme, uploader, waiting, path):
    assert "staged again" in uploader.act(path, run=0, check="price-jump", choice="accept")
    assert acme.settle(waiting).answers == {}
