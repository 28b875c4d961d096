"""Standing behind a TLS proxy, which may tell neither the host nor the port that the browser used."""

from collections.abc import Iterable
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, Response, request
from werkzeug.middleware.proxy_fix import ProxyFix
from werkzeug.routing import RequestRedirect

from datapool.settings import Settings


def install(app: Flask, settings: Settings) -> None:
    inner, public = app.wsgi_app, urlsplit(settings.url.lower())

    def from_own_page(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        """Over HTTPS, the CSRF check refuses a form whose page had another host than the request."""
        if environ.get("HTTP_REFERER", "").startswith(f"https://{public.netloc}/"):
            environ["HTTP_HOST"] = public.netloc
        return inner(environ, start_response)

    trusted = min(settings.trusted_proxies, 1)
    proxied = ProxyFix(from_own_page, x_for=settings.trusted_proxies, x_proto=trusted, x_host=trusted)
    app.wsgi_app = proxied  # type: ignore[method-assign]
    app.after_request(_redirect_by_path)


def _redirect_by_path(response: Response) -> Response:
    """The pool's own redirects name no host, but the router's do."""
    if isinstance(request.routing_exception, RequestRedirect) and response.status_code == 308:
        response.location = urlsplit(response.location)._replace(scheme="", netloc="").geturl()
    return response
