"""The operator's view of the pool: lanes, workers, the audit log and the mailbox."""

from datetime import date

from flask import Blueprint, Response, render_template, request
from msgspec.structs import asdict

from datapool.accounts import audit
from datapool.accounts.companies import list_suppliers
from datapool.reports import operations, outbox
from datapool.web.context import the_actor, the_pool
from datapool.web.parameters import Paging, Text, read
from datapool.web.security import allow

blueprint = Blueprint("operating", __name__)

PAGE_SIZE = 50


class AuditFilters(Paging):
    supplier: Text | None = None
    action: Text | None = None
    q: Text | None = None
    since: date | None = None
    until: date | None = None


@blueprint.get("/lanes")
def lanes() -> str:
    return render_template("operating/lanes.html", lanes=operations.lanes(the_pool(), the_actor()))


@blueprint.get("/workers")
def workers() -> str:
    return render_template(
        "operating/workers.html",
        queues=operations.queues(the_pool(), the_actor()),
        workers=operations.workers(the_pool(), the_actor()),
        unsent=operations.unsent_mails(the_pool(), the_actor()),
    )


@blueprint.get("/audit-log")
def audit_log() -> str:
    filters = read(AuditFilters, request.args)
    found = audit.find_events(the_pool(), the_actor(), **asdict(filters), limit=PAGE_SIZE + 1)
    return render_template(
        "operating/audit_log.html",
        events=found[:PAGE_SIZE],
        cursor=found[PAGE_SIZE - 1].id if len(found) > PAGE_SIZE else None,
        filters=filters,
        actions=audit.actions(the_pool(), the_actor()),
        suppliers=list_suppliers(the_pool(), the_actor()),
    )


@blueprint.get("/mailbox")
def mailbox() -> str:
    found = outbox.mailbox(the_pool(), the_actor(), read(Paging, request.args).cursor, PAGE_SIZE + 1)
    cursor = found[PAGE_SIZE - 1].id if len(found) > PAGE_SIZE else None
    return render_template("operating/mailbox.html", mails=found[:PAGE_SIZE], cursor=cursor)


@blueprint.get("/mailbox/<int:mail_id>")
def mail(mail_id: int) -> str:
    return render_template(
        "operating/mail.html",
        mail=outbox.get_mail(the_pool(), the_actor(), mail_id),
        body=outbox.read_mail(the_pool(), the_actor(), mail_id),
    )


@blueprint.get("/mailbox/<int:mail_id>/html")
def mail_html(mail_id: int) -> Response:
    """For the frame on a mail's page. Its links open beside it, as they do in a mail program."""
    html = outbox.read_mail(the_pool(), the_actor(), mail_id).html
    policy = {
        "sandbox": "allow-popups allow-popups-to-escape-sandbox",
        "default-src": "'none'",
        "style-src": "'unsafe-inline'",
        "frame-ancestors": "'self'",
    }
    return allow(Response(f'{html}<base target="_blank">'), policy)
