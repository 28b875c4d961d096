"""The pages and the API."""

from flask import Flask

from datapool.pool import Pool


def create_app(pool: Pool) -> Flask:
    app = Flask(__name__)
    app.add_url_rule("/healthz", "health", lambda: {"status": "ok"})
    return app
