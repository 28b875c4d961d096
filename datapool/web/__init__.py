"""The pages and the API. Views are thin: the core decides who may see and do what."""

from pathlib import Path

from flask import Flask
from flask_bootstrap import Bootstrap5
from flask_wtf import CSRFProtect
from jinja2 import StrictUndefined

import datapool
from datapool.pool import Pool
from datapool.web import (
    account,
    api,
    api_docs,
    attributes,
    catalogue,
    checks,
    consumers,
    decisions,
    display,
    dry_run,
    errors,
    exports,
    faults,
    fetching,
    grants,
    health,
    language,
    links,
    machines,
    media,
    metrics,
    operating,
    passwords,
    people,
    provisions,
    proxies,
    questions,
    record_pages,
    reference,
    report,
    security,
    selections,
    sign_in,
    supplier_settings,
    suppliers,
    traces,
    uploads,
    webhooks,
)
from datapool.web.channels import editor, pages

# Of any request but an upload.
MAX_BODY_BYTES = 64 * 1024


def create_app(pool: Pool) -> Flask:
    app = Flask(__name__, template_folder=Path(datapool.__file__).parent / "templates")
    app.request_class = uploads.UploadRequest
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.extensions["pool"] = pool
    app.config.update(MAX_CONTENT_LENGTH=MAX_BODY_BYTES, BOOTSTRAP_SERVE_LOCAL=True)
    Bootstrap5(app)
    display.install(app)
    errors.install(app)
    language.install(app)
    links.install(app)
    proxies.install(app, pool.settings)
    security.install(app, pool.settings)

    # The order matters: the CSRF check reads the body, so who may send how much is settled before it.
    sign_in.install(app)
    app.before_request(uploads.admit)
    app.before_request(editor.admit)
    CSRFProtect(app).exempt(api.blueprint)

    for subject in (
        *(account, api, catalogue, checks, decisions, dry_run, health, media, operating, provisions),
        *(api_docs, consumers, grants, machines, passwords, people, suppliers),
        *(attributes, metrics, editor, pages, traces),
        *(exports, fetching, selections, webhooks),
        *(faults, record_pages),
        *(questions, reference, report, sign_in, supplier_settings, uploads),
    ):
        app.register_blueprint(subject.blueprint)
    return app
