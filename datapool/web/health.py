from flask import Blueprint

from datapool.web.context import the_pool

blueprint = Blueprint("health", __name__)


@blueprint.get("/healthz")
def check() -> dict[str, str]:
    """A server that does not answer makes this a 503."""
    with the_pool().engine.connect() as connection:
        connection.exec_driver_sql("SELECT 1")
    the_pool().redis.ping()
    return {"status": "ok"}
