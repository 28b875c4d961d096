"""The dry run: a file's findings, with nothing queued or kept."""

from contextlib import closing

from flask import Blueprint, render_template, request
from msgspec.structs import replace

from datapool.accounts.channels import find_channel
from datapool.accounts.companies import find_supplier
from datapool.pool import Connections
from datapool.provisions.dry_run import check_file
from datapool.provisions.planning import planning_for
from datapool.provisions.preferences import rules_for
from datapool.reports.reviews import SHOWN_MESSAGES, dry_run_reviews
from datapool.web import uploads
from datapool.web.context import the_actor, the_pool
from datapool.web.parameters import read

blueprint = Blueprint("dry_run", __name__, url_prefix="/dry-run")


@blueprint.get("")
def form() -> str:
    return uploads.form(dry_run=True)


@blueprint.post("")
def receive() -> str:
    pool, choices = the_pool(), read(uploads.Choices, request.form)
    upload, name = uploads.received()
    # It runs within the request, so it must leave the other cores to the pool and end soon.
    unpacked = min(pool.settings.max_unpacked_bytes, uploads.MAX_DRY_RUN_BYTES)
    settings = replace(pool.settings, cores=1, max_unpacked_bytes=unpacked)
    upload.file.flush()
    with closing(Connections(pool)) as connections:
        with pool.transaction() as session:
            rules = rules_for(pool, session, find_supplier(session, the_actor(), choices.supplier))
            channel = find_channel(session, the_actor(), choices.supplier, choices.channel)
            planning = planning_for(pool, session, channel, connections.own)
        result = check_file(upload.path, settings, rules, SHOWN_MESSAGES, choices.overruled, planning)
    reviews = dry_run_reviews(result)
    return render_template(
        "dry_run.html", name=name, choices=choices, result=result, reviews=reviews, largest=unpacked
    )
