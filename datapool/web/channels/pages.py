"""A supplier's channels, and a channel's pages beside its editor."""

from difflib import unified_diff
from io import BytesIO

import msgspec
from flask import Blueprint, flash, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from datapool.accounts.companies import get_supplier, list_suppliers
from datapool.channels import lifecycle, ownership, plan_file, samples
from datapool.channels.setups import Sample, delivered_file, list_setups
from datapool.channels.versions import get_version, list_versions
from datapool.provisions.plans import PlanVersion
from datapool.provisions.preferences import channels
from datapool.web import uploads
from datapool.web.channels.addresses import CHANNEL, channel_url, the_setup
from datapool.web.context import the_actor, the_pool, wants_json
from datapool.web.errors import flashing
from datapool.web.parameters import MAX_TYPED_LENGTH, Paging, Text, TypedLines, read

blueprint = Blueprint("channels", __name__)
blueprint.add_app_template_global(channel_url)

VERSIONS_A_PAGE = 10


class Chosen(msgspec.Struct):
    supplier: Text | None = None


class Adding(msgspec.Struct):
    supplier: Text
    name: Text = ""
    # The provision whose file is the sample, in place of an upload.
    delivery: int | None = None


class HandingOver(msgspec.Struct):
    heir: Text = ""
    numbers: TypedLines = ""


class Deleting(msgspec.Struct):
    successor: Text | None = None


@blueprint.get("/channels")
def index() -> str:
    the_actor().require_uploader()
    suppliers, code = list_suppliers(the_pool(), the_actor()), read(Chosen, request.args).supplier
    supplier = next((one for one in suppliers if one.code == code or len(suppliers) == 1), None)
    setups = list_setups(the_pool(), the_actor(), supplier.code) if supplier else []
    return render_template("channels/index.html", suppliers=suppliers, supplier=supplier, setups=setups)


@blueprint.get("/channels/new")
def new() -> str:
    the_actor().require_reviewer()
    suppliers = list_suppliers(the_pool(), the_actor())
    return render_template("channels/new.html", suppliers=suppliers, limit=uploads.limit())


@blueprint.post("/channels/new")
def add() -> ResponseReturnValue:
    pool, actor, form = the_pool(), the_actor(), read(Adding, request.form)
    get_supplier(pool, actor, form.supplier)
    sample = (
        delivered_file(pool, actor, form.supplier, form.delivery) if form.delivery else _uploaded_sample()
    )
    transfer_plan = lifecycle.first_plan(pool.settings, sample)
    setup = lifecycle.add_channel(
        pool, actor, form.supplier, form.name.strip() or None, sample, transfer_plan
    )
    url = url_for("editor.show", code=form.supplier, name=setup.channel.name, tab="suggestions")
    return ({"url": url}, 201) if wants_json() else redirect(url, 303)


@blueprint.post(f"{CHANNEL}/sample")
def sample(code: str, name: str) -> ResponseReturnValue:
    with flashing():
        samples.replace_sample(the_pool(), the_actor(), code, name, _uploaded_sample())
        return redirect(channel_url("editor.show", tab="schema"), 303)
    return redirect(channel_url("editor.show"), 303)


@blueprint.post(f"{CHANNEL}/deliver")
def deliver(code: str, name: str) -> ResponseReturnValue:
    provision = samples.deliver_sample(the_pool(), the_actor(), the_setup(code, name))
    return redirect(url_for("report.show", provision_id=provision.id), 303)


@blueprint.get(f"{CHANNEL}/versions")
def versions(code: str, name: str) -> str:
    setup = the_setup(code, name)
    found = list_versions(
        the_pool(), setup, read(Paging, request.args).cursor or setup.number, VERSIONS_A_PAGE + 1
    )
    texts = [*map(_lines, found), []]
    shown = [
        (version, list(unified_diff(texts[position + 1], texts[position]))[2:])
        for position, version in enumerate(found[:VERSIONS_A_PAGE])
    ]
    cursor = found[-1].number if found[VERSIONS_A_PAGE:] else None
    return render_template(
        "channels/versions.html", setup=setup, tab="versions", versions=shown, cursor=cursor
    )


@blueprint.get(f"{CHANNEL}/versions/<int:number>.toml")
def export(code: str, name: str, number: int) -> ResponseReturnValue:
    content = plan_file.written(get_version(the_pool(), the_setup(code, name), number).transfer_plan)
    return send_file(BytesIO(content), "application/toml", True, f"{code}-{name}-{number}.toml")


@blueprint.get(f"{CHANNEL}/records")
def records(code: str, name: str) -> str:
    setup = the_setup(code, name)
    return render_template(
        "channels/records.html",
        setup=setup,
        tab="records",
        owned=ownership.owned_records(the_pool(), setup.channel),
        others=[one.name for one in channels(the_pool(), the_actor(), code) if one.name != name],
        longest_typed=MAX_TYPED_LENGTH,
    )


@blueprint.post(f"{CHANNEL}/hand-over")
def hand_over(code: str, name: str) -> ResponseReturnValue:
    form = read(HandingOver, request.form)
    numbers = {line.strip() for line in form.numbers.splitlines()} - {""}
    with flashing():
        count = ownership.hand_over(the_pool(), the_actor(), code, name, form.heir, numbers)
        flash(f"Records handed over to channel {form.heir}: {count:,}.", "success")
        return redirect(channel_url(".records"), 303)
    return records(code, name), 422


@blueprint.post(f"{CHANNEL}/delete")
def delete(code: str, name: str) -> ResponseReturnValue:
    with flashing(f"Channel {name} is deleted. Its records stay."):
        lifecycle.delete_channel(the_pool(), the_actor(), code, name, read(Deleting, request.form).successor)
        return redirect(url_for(".index", supplier=code), 303)
    return redirect(channel_url(".records"), 303)


def _uploaded_sample() -> Sample:
    upload, name = uploads.received()
    upload.file.flush()
    return Sample(upload.path, name)


def _lines(version: PlanVersion) -> list[str]:
    return plan_file.written(version.transfer_plan).decode().splitlines(keepends=True)
