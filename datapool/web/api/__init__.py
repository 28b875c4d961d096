"""The JSON API. Each module adds its routes to the one blueprint, and declares them with `operation`."""

from datapool.web.api import (
    changes,
    decisions,
    exports,
    faults,
    media,
    provisions,
    records,
    search,
    uploads,
    webhooks,
)
from datapool.web.api.base import blueprint

__all__ = [
    "blueprint",
    "changes",
    "decisions",
    "exports",
    "faults",
    "media",
    "provisions",
    "records",
    "search",
    "uploads",
    "webhooks",
]
