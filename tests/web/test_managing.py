"""What administrators and operators do on their pages."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from datapool.accounts import companies, people, tokens, users
from datapool.accounts.actors import COMMAND_LINE, ROLES
from datapool.accounts.machines import actor_by_password, actor_by_ssh_key
from datapool.cli import accounts as commands
from datapool.provisions.models import Mail
from datapool.web import operating
from tests.accounts.keys import KEY, public
from tests.catalogues import article, catalogue, gln


def new_token(response):
    return response.text.partition('id="token" value="')[2].partition('"')[0]


def test_the_command_line_offers_every_role():
    assert commands.ROLES == ROLES


def test_the_operator_adds_a_supplier_and_a_refused_form_keeps_what_was_typed(pool, operator):
    form = {"code": "new", "name": "New & Co", "contacts": "a@new.example; B@new.example"}
    refused = operator.post("/suppliers/new", **form, glns="123")
    assert (refused.status_code, 'value="New &amp; Co"' in refused.text) == (422, True)
    operator.act("/suppliers/new", **form, glns=f"{gln(1)}\r\n{gln(2)}")
    added = companies.get_supplier(pool, COMMAND_LINE, "new")
    assert (added.contacts, len(added.glns)) == (["a@new.example", "b@new.example"], 2)


def test_an_administrator_changes_the_rules_but_neither_name_nor_glns(pool, acme, administrator):
    acme.configure(glns=[gln(1)], supersede=True)
    administrator.act("/suppliers/acme/company", contacts="erp@acme.example", two_people="true")
    for identity in ({"glns": gln(2)}, {"glns": ""}, {"name": "Rival Ltd"}):
        assert administrator.post("/suppliers/acme/company", **identity).status_code == 403
    supplier = companies.get_supplier(pool, COMMAND_LINE, "acme")
    assert (supplier.contacts, supplier.two_people, supplier.supersede) == (["erp@acme.example"], True, False)
    assert [one.gln for one in supplier.glns] == [gln(1)]
    assert "is on" in administrator.act("/suppliers/acme/settings/automatic", allowed="true")


def test_an_administrator_makes_no_operator_and_touches_no_other_company(
    pool, administrator, uploader, operator, outsider, consumer
):
    for role in ("operator", "consumer"):
        assert administrator.post("/suppliers/acme/people", email="a@b.example", role=role).status_code == 403
        assert "only within a supplier" in administrator.act("/people/role", email=uploader.email, role=role)
    for other in (operator, outsider, consumer):
        for action in ("role", "link", "remove"):
            assert (
                administrator.post(f"/people/{action}", email=other.email, role="uploader").status_code == 404
            )
    theirs = tokens.add_token(pool, COMMAND_LINE, consumer="A shop")
    assert administrator.post("/account/tokens/revoke", label=theirs).status_code == 404


def test_the_last_administrator_and_the_last_operator_stay(administrator, reviewer, operator):
    administrator.act("/suppliers/acme/people", email="invited@acme.example", role="administrator")
    assert "last administrator" in administrator.act("/people/remove", email=administrator.email)
    assert "last administrator" in administrator.act(
        "/people/role", email=administrator.email, role="reviewer"
    )
    assert "last operator" in operator.act("/people/remove", email=operator.email)

    administrator.act("/people/role", email=reviewer.email, role="administrator")
    assert "is now uploader" in administrator.act("/people/role", email=administrator.email, role="uploader")
    assert "is removed" in operator.act("/people/remove", email=reviewer.email)


def test_operators_who_are_all_removed_at_once_leave_one(app, pool):
    emails = [f"operator{n}@pool.example" for n in range(4)]
    for email in emails:
        users.add_user(pool, COMMAND_LINE, email, "operator")
    with ThreadPoolExecutor(4) as threads:
        for email in emails:
            threads.submit(people.remove_user, pool, COMMAND_LINE, email)
    assert len(people.list_people(pool, COMMAND_LINE)) == 1


def test_a_removed_person_loses_session_tokens_and_mail(pool, acme, administrator, uploader):
    token = new_token(uploader.post("/account/tokens"))
    provision = acme.upload(catalogue(article("A")), actor=tokens.actor_by_token(pool, token))
    administrator.act("/suppliers/acme/people", email="invited@acme.example", role="reviewer")

    administrator.act("/people/remove", email=uploader.email)

    assert (uploader.get("/account").status_code, tokens.actor_by_token(pool, token)) == (302, None)
    acme.settle(provision)
    with pool.transaction() as session:
        recipients = session.scalar(select(Mail.recipients).filter_by(provision_id=provision.id))
    assert recipients == ["data@acme.example", administrator.email]


def test_an_administrator_connects_a_machine_and_a_private_key_is_not_shown_again(pool, administrator):
    token = new_token(administrator.post("/suppliers/acme/machines", note="Nightly export"))
    page = administrator.act("/suppliers/acme/keys", key=f"{public(KEY)} erp@acme")
    assert "Nightly export" in page and "erp@acme" in page and token not in page
    assert actor_by_password(pool, "acme", token, "::1") and actor_by_ssh_key(
        pool, "acme", public(KEY), "::1"
    )

    page = administrator.act("/suppliers/acme/keys", key="-----BEGIN OPENSSH PRIVATE KEY-----\nhush")
    assert "is a private key" in page and "hush" not in page


def test_the_operator_manages_a_consumer(pool, operator):
    page = operator.post("/consumers", name="A shop").location
    assert "already a consumer" in operator.post("/consumers", name=" A  shop").text
    operator.act(f"{page}/name", name="The shop")
    assert "buyer@shop.example" in operator.act(f"{page}/people", email="buyer@shop.example")
    assert tokens.actor_by_token(pool, new_token(operator.post(page))).role == "consumer"
    assert operator.texts("/consumers", "//tbody/tr") == ["The shop 1 1"]


def test_the_lanes_show_who_holds_them_and_what_waits(acme, rival, operator):
    holder = rival.submit(catalogue(article("A")))
    rival.submit(catalogue(article("B")))
    busy, free = operator.texts("/lanes", "//tbody/tr")
    assert all(fact in busy for fact in (f"Provision {holder.id}", "0 of 2 ticks", "1 provision"))
    assert "Acme Ltd" in free and "free" in free
    assert "No worker serves the queue lanes" in operator.text("/workers")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("supplier=rival", 1),
        ("action=added+supplier", 2),
        ("q=OPERATOR%40", 1),
        ("q=%25", 0),
        ("since=0001-01-01&until=9999-12-31", 3),
        ("until=2001-01-01", 0),
    ],
)
def test_the_audit_log_is_filtered_and_paged(monkeypatch, acme, rival, operator, query, expected):
    monkeypatch.setattr(operating, "PAGE_SIZE", 1)
    rows, pages = [], [f"/audit-log?{query}"]
    for page in pages:
        rows += operator.texts(page, "//tbody/tr")
        pages += operator.page(page).xpath("//a[@rel='next']/@href")
    assert len(set(rows)) == len(rows) == expected
