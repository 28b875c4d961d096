"""The pages of a company's webhooks. The operator sees those of all companies."""

from typing import Annotated, Literal

import msgspec
from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from datapool.accounts.companies import list_suppliers
from datapool.consumers.changes import ChangeFilter
from datapool.records.model import Kind
from datapool.web.context import the_actor, the_pool
from datapool.web.errors import flashing
from datapool.web.parameters import LongText, Text, listed, read
from datapool.webhooks import managing

blueprint = Blueprint("webhooks", __name__, url_prefix="/webhooks")

Start = Literal["now", "everything"]
BatchSize = Annotated[int, msgspec.Meta(ge=1, le=managing.MAX_BATCH_SIZE)]


class Receiver(msgspec.Struct):
    url: LongText = ""
    batch_size: BatchSize = managing.DEFAULT_BATCH_SIZE
    email: Text = ""


class Subscription(Receiver):
    suppliers: LongText = ""
    kind: Kind | None = None
    fields: LongText = ""
    start: Start = "now"


class Resumption(msgspec.Struct):
    start: Start | None = None


@blueprint.before_request
def _admit() -> None:
    the_actor().require_manager()


@blueprint.context_processor
def _limits() -> dict[str, int]:
    return {"DEFAULT_BATCH_SIZE": managing.DEFAULT_BATCH_SIZE, "MAX_BATCH_SIZE": managing.MAX_BATCH_SIZE}


@blueprint.get("")
def index() -> str:
    """For a supplier, it is a tab among the settings."""
    return render_template(
        "webhooks/index.html",
        webhooks=managing.list_webhooks(the_pool(), the_actor()),
        supplier=list_suppliers(the_pool(), the_actor())[0] if the_actor().supplier_id else None,
    )


@blueprint.get("/new")
def new() -> str:
    return render_template("webhooks/new.html")


@blueprint.post("/new")
def add() -> ResponseReturnValue:
    """No redirect, which would have to carry the secret in a cookie."""
    form = read(Subscription, request.form)
    with flashing():
        only = ChangeFilter(listed(form.suppliers), [form.kind] if form.kind else [], listed(form.fields))
        webhook, secret = managing.add_webhook(
            the_pool(), the_actor(), form.url, only, form.start, form.batch_size, form.email
        )
        return show(webhook.id, secret)
    return new(), 422


@blueprint.get("/<int:webhook_id>")
def show(webhook_id: int, new_secret: str | None = None) -> str:
    return render_template(
        "webhooks/webhook.html",
        webhook=managing.get_webhook(the_pool(), the_actor(), webhook_id),
        attempts=managing.delivery_log(the_pool(), the_actor(), webhook_id),
        new_secret=new_secret,
    )


@blueprint.post("/<int:webhook_id>")
def change(webhook_id: int) -> ResponseReturnValue:
    form = read(Receiver, request.form)
    with flashing():
        managing.change_webhook(the_pool(), the_actor(), webhook_id, form.url, form.batch_size, form.email)
        return _back(webhook_id, "The webhook is saved.")
    return show(webhook_id), 422


@blueprint.post("/<int:webhook_id>/secret")
def renew_secret(webhook_id: int) -> str:
    return show(webhook_id, managing.renew_secret(the_pool(), the_actor(), webhook_id))


@blueprint.post("/<int:webhook_id>/test")
def test(webhook_id: int) -> ResponseReturnValue:
    attempt = managing.send_test(the_pool(), the_actor(), webhook_id)
    if attempt.error:
        return _back(webhook_id, f"The test failed. {attempt.error}", "danger")
    return _back(webhook_id, f"The receiver took the test, and answered {attempt.status}.")


@blueprint.post("/<int:webhook_id>/suspend")
def suspend(webhook_id: int) -> ResponseReturnValue:
    managing.suspend(the_pool(), the_actor(), webhook_id)
    return _back(webhook_id, "The webhook is suspended. Its changes wait until you resume it.")


@blueprint.post("/<int:webhook_id>/resume")
def resume(webhook_id: int) -> ResponseReturnValue:
    start = read(Resumption, request.form).start
    managing.resume(the_pool(), the_actor(), webhook_id, start)
    return _back(webhook_id, "The webhook starts again." if start else "The webhook goes on where it was.")


@blueprint.post("/<int:webhook_id>/delete")
def delete(webhook_id: int) -> ResponseReturnValue:
    managing.delete_webhook(the_pool(), the_actor(), webhook_id)
    flash("The webhook is deleted.", "success")
    return redirect(url_for(".index"), 303)


def _back(webhook_id: int, message: str, tone: str = "success") -> ResponseReturnValue:
    flash(message, tone)
    return redirect(url_for(".show", webhook_id=webhook_id), 303)
