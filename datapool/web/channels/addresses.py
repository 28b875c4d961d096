"""The channel that an address names, and the addresses of its other pages."""

from typing import Any

from flask import request, url_for

from datapool.channels.setups import Setup, get_setup
from datapool.web.context import the_actor, the_pool

CHANNEL = "/suppliers/<code>/channels/<name>"


def the_setup(code: str, name: str) -> Setup:
    return get_setup(the_pool(), the_actor(), code, name)


def channel_url(endpoint: str, **values: Any) -> str:
    named = request.view_args or {}
    return url_for(endpoint, code=named["code"], name=named["name"], **values)
