"""The dry run: a file's findings, with nothing queued or kept."""

from flask import Blueprint, render_template, request
from msgspec.structs import replace

from datapool.accounts.companies import find_supplier, list_suppliers
from datapool.provisions.dry_run import check_file
from datapool.provisions.preferences import rules_for
from datapool.reports.reviews import SHOWN_MESSAGES, dry_run_reviews
from datapool.web import uploads
from datapool.web.context import the_actor, the_pool
from datapool.web.parameters import read

blueprint = Blueprint("dry_run", __name__, url_prefix="/dry-run")


@blueprint.get("")
def form() -> str:
    the_actor().require_uploader()
    suppliers = list_suppliers(the_pool(), the_actor())
    return render_template("upload.html", suppliers=suppliers, limit=uploads.limit(), dry_run=True)


@blueprint.post("")
def receive() -> str:
    pool, choices = the_pool(), read(uploads.Choices, request.form)
    upload, name = uploads.received()
    with pool.transaction() as session:
        rules = rules_for(pool, session, find_supplier(session, the_actor(), choices.supplier))
    # It runs within the request, so it must leave the other cores to the pool and end soon.
    unpacked = min(pool.settings.max_unpacked_bytes, uploads.MAX_DRY_RUN_BYTES)
    settings = replace(pool.settings, cores=1, max_unpacked_bytes=unpacked)
    upload.file.flush()
    result = check_file(upload.path, settings, rules, SHOWN_MESSAGES, choices.overruled)
    reviews = dry_run_reviews(result)
    return render_template(
        "dry_run.html", name=name, supplier=choices.supplier, result=result, reviews=reviews, largest=unpacked
    )
