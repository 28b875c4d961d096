"""Chromium, against `datapool serve`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from datapool.accounts import users
from datapool.accounts.actors import COMMAND_LINE
from tests.reports.inbox import Inbox

PATIENCE_MILLISECONDS = 30_000
# No other host is reached. Playwright's routes could see to that too, but they switch the cache off.
FLAGS = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server", "--disable-gpu"]


@pytest.fixture
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on the PATH")
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def inbox(free_port):
    inbox = Inbox(free_port)
    inbox.server.start()
    yield inbox
    inbox.server.stop()


@pytest.fixture
def address(pool, inbox, free_ports):
    settings = {"HOME": pool.settings.home, "MAX_UPLOAD_BYTES": 10 * 1024}
    settings["SMTP_URL"] = f"smtp://127.0.0.1:{inbox.server.port}"
    environment = (
        os.environ | free_ports | {f"DATAPOOL_{name}": str(value) for name, value in settings.items()}
    )
    command = [Path(sys.executable).with_name("datapool"), "serve"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert "is serving" in server.stdout.readline()
            yield f"http://127.0.0.1:{free_ports['DATAPOOL_PORT']}"
        finally:
            server.terminate()


@pytest.fixture
def new_page(chromium, address):
    """A script's error, or anything that the Content-Security-Policy blocks, fails the test."""
    complaints = []

    def open_page(**options):
        page = chromium.new_page(reduced_motion="reduce", **options)
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        return page

    yield open_page
    assert complaints == []


@pytest.fixture
def sign_in(new_page, address, pool):
    def as_new_user(email, role, supplier=None, **options):
        page = new_page(**options)
        page.goto(address)
        page.get_by_label("E-mail address").fill(email)
        page.get_by_label("Password").fill(users.add_user(pool, COMMAND_LINE, email, role, supplier))
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Sign out")).to_be_visible()
        return page

    return as_new_user


def open_upload_form(page):
    page.get_by_role("link", name="Upload", exact=True).click()
    page.wait_for_url("**/upload")
