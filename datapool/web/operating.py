"""The operator's pages: the suppliers, and the mailbox."""

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from datapool.accounts.companies import list_suppliers
from datapool.reports import outbox
from datapool.web.context import the_actor, the_pool
from datapool.web.parameters import Paging, read
from datapool.web.security import allow

blueprint = Blueprint("operating", __name__)

PAGE_SIZE = 50


@blueprint.get("/suppliers")
def suppliers() -> str:
    the_actor().require_operator()
    return render_template("operating/suppliers.html", suppliers=list_suppliers(the_pool(), the_actor()))


@blueprint.get("/settings")
def own_settings() -> ResponseReturnValue:
    """The operator has no supplier of their own, and picks one from the list."""
    the_actor().require_uploader()
    if the_actor().is_operator:
        return redirect(url_for(".suppliers"))
    return redirect(url_for("settings.show", code=list_suppliers(the_pool(), the_actor())[0].code))


@blueprint.get("/mailbox")
def mailbox() -> str:
    found = outbox.mailbox(the_pool(), the_actor(), read(Paging, request.args).cursor, PAGE_SIZE + 1)
    cursor = found[PAGE_SIZE - 1].id if len(found) > PAGE_SIZE else None
    return render_template("operating/mailbox.html", mails=found[:PAGE_SIZE], cursor=cursor)


@blueprint.get("/mailbox/<int:mail_id>")
def mail(mail_id: int) -> str:
    return render_template("operating/mail.html", mail=outbox.get_mail(the_pool(), the_actor(), mail_id))


@blueprint.get("/mailbox/<int:mail_id>/html")
def mail_html(mail_id: int) -> Response:
    """For the frame on a mail's page. Its links open beside it, as they do in a mail program."""
    html = outbox.get_mail(the_pool(), the_actor(), mail_id).html
    policy = {
        "sandbox": "allow-popups allow-popups-to-escape-sandbox",
        "default-src": "'none'",
        "style-src": "'unsafe-inline'",
        "frame-ancestors": "'self'",
    }
    return allow(Response(f'{html}<base target="_blank">'), policy)
