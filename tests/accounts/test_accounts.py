import pytest

from datapool.accounts import companies, tokens, users
from datapool.accounts.actors import COMMAND_LINE, Actor
from datapool.errors import Conflict, Forbidden, PoolError
from tests.catalogues import gln


def test_a_password_is_generated_and_a_reset_ends_every_session(pool, acme):
    password = users.add_user(pool, COMMAND_LINE, " Reviewer@Acme.example", "reviewer", "acme")
    user = users.sign_in(pool, "reviewer@acme.example", password)
    assert (user.supplier_id, password in user.password_hash) == (acme.id, False)

    users.reset_password(pool, COMMAND_LINE, user.email)

    assert (users.sign_in(pool, user.email, password), users.user_by_session_key(pool, user.session_key)) == (
        None,
        None,
    )


@pytest.mark.parametrize(
    ("role", "supplier"), [("reviewer", None), ("uploader", None), ("consumer", "acme"), ("operator", "acme")]
)
def test_only_uploaders_and_reviewers_belong_to_a_supplier(pool, acme, role, supplier):
    with pytest.raises(PoolError, match="need a supplier"):
        users.add_user(pool, COMMAND_LINE, "someone@acme.example", role, supplier)


def test_a_suppliers_token_cannot_review_and_a_revoked_one_is_nobody(pool, acme):
    token = tokens.add_token(pool, COMMAND_LINE, supplier="acme")
    actor = tokens.actor_by_token(pool, token)
    assert (actor.supplier_id, actor.may_upload, actor.may_review) == (acme.id, True, False)

    tokens.revoke_token(pool, COMMAND_LINE, token)

    assert tokens.actor_by_token(pool, token) is None


def test_people_make_tokens_for_themselves_only(pool, acme):
    reviewer = Actor("reviewer@acme.example", "reviewer", acme.id, user_id=1)

    for owner in ({"user": "operator@pool.example"}, {"consumer": "Anyone"}):
        with pytest.raises(Forbidden):
            tokens.add_token(pool, reviewer, **owner)


def test_a_gln_is_valid_and_belongs_to_one_supplier(acme, rival):
    acme.configure(glns=[gln(1)])

    with pytest.raises(Conflict):
        rival.configure(glns=[gln(1)])
    with pytest.raises(PoolError, match="not a GLN"):
        rival.configure(glns=["1234567890123"])


@pytest.mark.parametrize("code", ["", "../up", "with space", "x" * 33])
def test_a_suppliers_code_is_plain(pool, code):
    with pytest.raises(PoolError, match="code"):
        companies.add_supplier(pool, COMMAND_LINE, code, "Name")
