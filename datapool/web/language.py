"""The language of a report's pages: the visitor's choice for this session, else the provision's."""

from flask import Flask, request, session

from datapool.provisions.models import Provision
from datapool.translations import ENGLISH, LANGUAGES, jinja, language
from datapool.web.context import in_api


def install(app: Flask) -> None:
    jinja.install(app.jinja_env)
    app.jinja_env.globals["LANGUAGES"] = LANGUAGES
    # The thread's next request may be for any page.
    app.teardown_request(lambda _: _speak(ENGLISH))


def speak_about(provision: Provision) -> None:
    if in_api():
        return
    if request.args.get("language") in LANGUAGES:
        session["language"] = request.args["language"]
    _speak(session.get("language", provision.language))


def _speak(code: str) -> None:
    language.set(code)
