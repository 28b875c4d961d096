"""The JSON API. Each module adds its routes to the one blueprint."""

from datapool.web import media
from datapool.web.api import changes, decisions, provisions, records, uploads
from datapool.web.api.base import blueprint

__all__ = ["blueprint", "changes", "decisions", "provisions", "records", "uploads"]

blueprint.register_blueprint(media.blueprint)
