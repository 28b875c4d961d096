"""The list of provisions."""

import msgspec
from flask import Blueprint, render_template, request

from datapool.accounts.companies import list_suppliers
from datapool.provisions import queries
from datapool.provisions.models import Provision, State
from datapool.web.context import the_actor, the_pool
from datapool.web.parameters import Cursor, Text, read

blueprint = Blueprint("provisions", __name__, url_prefix="/provisions")

PAGE_SIZE = 25


class ListFilters(msgspec.Struct):
    supplier: Text | None = None
    state: State | None = None
    cursor: Cursor = 0


@blueprint.get("")
def index() -> str:
    filters = read(ListFilters, request.args)
    page, cursor = find_page(filters, PAGE_SIZE)
    return render_template(
        "provisions/index.html",
        provisions=page,
        cursor=cursor,
        filters=filters,
        states=list(State),
        suppliers=list_suppliers(the_pool(), the_actor()),
    )


def find_page(filters: ListFilters, limit: int) -> tuple[list[Provision], int | None]:
    """The provisions, and the cursor of the next page if there is one."""
    found = queries.list_provisions(
        the_pool(),
        the_actor(),
        supplier=filters.supplier,
        states=[filters.state] if filters.state else [],
        before=filters.cursor or None,
        limit=limit + 1,
    )
    return list(found[:limit]), found[limit - 1].id if len(found) > limit else None
