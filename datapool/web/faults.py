"""Fault reports in the browser."""

import msgspec
from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from datapool.consumers import faults
from datapool.consumers.catalogue import visible_suppliers
from datapool.consumers.faults import FaultState
from datapool.web.context import the_actor, the_pool
from datapool.web.errors import flashing
from datapool.web.parameters import Cursor, LongText, PoolId, Text, next_page, read

blueprint = Blueprint("faults", __name__, url_prefix="/faults")
blueprint.add_app_template_global(lambda: faults.count_open_faults(the_pool(), the_actor()), "open_faults")

PAGE_SIZE = 25


class FaultFilters(msgspec.Struct):
    state: FaultState | None = None
    supplier: Text | None = None
    cursor: Cursor = 0


class Said(msgspec.Struct):
    text: LongText = ""


class Reported(msgspec.Struct):
    record_id: PoolId
    text: LongText = ""


@blueprint.get("")
def index() -> str:
    wanted = read(FaultFilters, request.args)
    page = faults.find_faults(
        the_pool(), the_actor(), wanted.cursor, PAGE_SIZE, wanted.state, wanted.supplier
    )
    suppliers = visible_suppliers(the_pool(), the_actor())
    return render_template("catalogue/faults.html", page=page, wanted=wanted, suppliers=suppliers)


@blueprint.post("")
def report() -> ResponseReturnValue:
    form = read(Reported, request.form)
    with flashing("Thank you. The supplier has been told."):
        faults.report_fault(the_pool(), the_actor(), form.record_id, form.text)
    return redirect(next_page(url_for(".index")), 303)


@blueprint.post("/<int:fault_id>/resolve")
def resolve(fault_id: int) -> ResponseReturnValue:
    with flashing("The fault is marked as resolved."):
        faults.resolve_fault(the_pool(), the_actor(), fault_id, read(Said, request.form).text)
    return redirect(next_page(url_for(".index")), 303)
