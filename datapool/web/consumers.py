"""The operator's pages of consumers, with their people and tokens."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from datapool.accounts import consumers, tokens
from datapool.accounts.people import list_people
from datapool.web import people
from datapool.web.context import the_actor, the_pool
from datapool.web.errors import flashing
from datapool.web.parameters import Noted, read

blueprint = Blueprint("consumers", __name__, url_prefix="/consumers")


@blueprint.get("")
def index() -> str:
    found = consumers.list_consumers(the_pool(), the_actor())
    return render_template("operating/consumers.html", consumers=found)


@blueprint.post("")
def add() -> ResponseReturnValue:
    with flashing("The consumer is added. Invite its people, or make it a token."):
        return _back(consumers.add_consumer(the_pool(), the_actor(), request.form.get("name", "")).id)
    return index(), 422


@blueprint.get("/<int:consumer_id>")
def show(consumer_id: int, new_token: str | None = None) -> str:
    consumer = consumers.get_consumer(the_pool(), the_actor(), consumer_id)
    return render_template(
        "operating/consumer.html",
        consumer=consumer,
        people=list_people(the_pool(), the_actor(), consumer_id=consumer_id),
        tokens=tokens.company_tokens(the_pool(), the_actor(), consumer),
        new_token=new_token,
    )


@blueprint.post("/<int:consumer_id>")
def add_token(consumer_id: int) -> str:
    note = read(Noted, request.form).note
    return show(
        consumer_id, tokens.add_token(the_pool(), the_actor(), consumer=_name(consumer_id), note=note)
    )


@blueprint.post("/<int:consumer_id>/name")
def rename(consumer_id: int) -> ResponseReturnValue:
    with flashing("The name is saved."):
        consumers.rename_consumer(the_pool(), the_actor(), consumer_id, request.form.get("name", ""))
    return _back(consumer_id)


@blueprint.post("/<int:consumer_id>/people")
def invite(consumer_id: int) -> ResponseReturnValue:
    people.invite("consumer", consumer=_name(consumer_id))
    return _back(consumer_id)


def _name(consumer_id: int) -> str:
    return consumers.get_consumer(the_pool(), the_actor(), consumer_id).name


def _back(consumer_id: int) -> ResponseReturnValue:
    return redirect(url_for(".show", consumer_id=consumer_id), 303)
