"""Values as pages show them: the templates' filters and globals."""

from datetime import datetime
from urllib.parse import urlencode

from babel.numbers import format_compact_decimal
from flask import Flask, g, request

from datapool.accounts.users import MIN_PASSWORD_LENGTH
from datapool.consumers import faults
from datapool.consumers.history import pruned_until
from datapool.records.model import PUBLIC_PRICE_TYPES, STATUS_NAMES, kind_of, title_of
from datapool.reports import labels
from datapool.translations import figure, language
from datapool.validators.framework import CHECKS, SEVERITIES
from datapool.web import record_display
from datapool.web.context import the_pool


def install(app: Flask) -> None:
    app.jinja_env.filters.update(
        compact=lambda count: format_compact_decimal(count, locale=language.get()),
        size=size,
        local=local,
        word=labels.word,
        capitalised=labels.capitalised,
        field_label=labels.field_label,
        language=labels.language_name,
        unit=labels.unit_name,
        title_of=title_of,
        money=record_display.money,
        kind_of=kind_of,
        plain_text=record_display.plain_text,
        media_address=record_display.media_address,
        pictures=record_display.pictures,
    )
    app.jinja_env.globals.update(
        actor=lambda: g.get("actor"),
        settings=lambda: the_pool().settings,
        pruned_until=lambda: pruned_until(the_pool()),
        url_with=url_with,
        zip=zip,
        PUBLIC_PRICE_TYPES=PUBLIC_PRICE_TYPES,
        CHECKS=CHECKS,
        COMMON_UNITS=labels.UNITS,
        MAX_FAULT_LENGTH=faults.MAX_TEXT_LENGTH,
        MIN_PASSWORD_LENGTH=MIN_PASSWORD_LENGTH,
        SEVERITIES=SEVERITIES,
        STATUS_NAMES=STATUS_NAMES,
    )


def size(count: float) -> str:
    for unit in ("bytes", "KB", "MB"):
        if count < 1024:
            return f"{figure(round(count, 1), 'g')} {unit}"
        count /= 1024
    return f"{figure(round(count, 1), 'g')} GB"


def local(moment: datetime) -> datetime:
    return moment.astimezone(the_pool().settings.time_zone)


def url_with(**changes: object) -> str:
    """This page's address with other parameters. None takes one away."""
    parameters = {name: value for name, value in {**dict(request.args.lists()), **changes}.items() if value}
    return f"{request.script_root}{request.path}?{urlencode(parameters, doseq=True)}".rstrip("?")
