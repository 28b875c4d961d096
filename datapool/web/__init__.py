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
        *(sign_in, passwords, account, people, machines, suppliers, supplier_settings, grants, consumers),
        *(uploads, dry_run, provisions, report, questions, decisions, traces),
        *(pages, editor, fetching, attributes),
        *(catalogue, record_pages, media, faults, exports, selections, webhooks),
        *(operating, checks, reference, health, metrics),
        *(api, api_docs),
    ):
        app.register_blueprint(subject.blueprint)
    return app
