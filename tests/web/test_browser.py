"""The main job in Chromium, against `datapool serve`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from datapool.accounts import users
from datapool.accounts.actors import COMMAND_LINE
from tests.catalogues import article, catalogue, price

PHONE = {"width": 390, "height": 800}
PATIENCE_MILLISECONDS = 30_000
DROP = """([name, content]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([content], name));
    const drop = new DragEvent("drop", { dataTransfer, bubbles: true });
    document.querySelector(".drop-zone").dispatchEvent(drop);
}"""


@pytest.fixture
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on the PATH")
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def address(pool, free_port):
    settings = {"HOME": pool.settings.home, "PORT": free_port, "MAX_UPLOAD_BYTES": 10 * 1024}
    environment = os.environ | {f"DATAPOOL_{name}": str(value) for name, value in settings.items()}
    command = [Path(sys.executable).with_name("datapool"), "serve"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert "is serving" in server.stdout.readline()
            yield f"http://127.0.0.1:{free_port}"
        finally:
            server.terminate()


@pytest.fixture
def sign_in(chromium, address, pool):
    """A script's error, or anything that the Content-Security-Policy blocks, fails the test."""
    complaints = []

    def as_new_user(email, role, supplier=None, **options):
        page = chromium.new_page(**options)
        page.route(lambda url: not url.startswith(f"{address}/"), lambda route: route.abort())
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        page.goto(address)
        page.get_by_label("E-mail address").fill(email)
        page.get_by_label("Password").fill(users.add_user(pool, COMMAND_LINE, email, role, supplier))
        page.keyboard.press("Enter")
        return page

    yield as_new_user
    assert complaints == []


def open_upload_form(page):
    page.get_by_role("link", name="Upload", exact=True).click()
    page.wait_for_url("**/upload")


def choose_file(page, content):
    file = {"name": "catalogue.xml", "mimeType": "text/xml", "buffer": content.encode()}
    page.get_by_label("Drop a file here").set_input_files(file)


def test_from_upload_to_a_consumers_search_and_a_second_delivery(sign_in, acme):
    first = catalogue(article("A", text="Brass tap"), article("B", text="Copper pipe"), article("C"))
    reviewer = sign_in("reviewer@acme.example", "reviewer", "acme")
    open_upload_form(reviewer)
    choose_file(reviewer, "x" * 20_000)
    expect(reviewer.get_by_role("alert")).to_contain_text("larger than 10 KB")
    choose_file(reviewer, first)
    reviewer.get_by_role("button", name="Upload and check").click()

    approve = reviewer.get_by_role("button", name="Approve data")
    for subject in ("statistics", "reviews"):
        expect(approve).to_be_disabled()
        tick = reviewer.get_by_role("checkbox", name=f"I agree with the {subject}")
        tick.press("Space")
        expect(tick).to_contain_text("reviewer@acme.example")

    consumer = sign_in("buyer@installer.example", "consumer", viewport=PHONE)
    expect(consumer.get_by_text("No articles here yet")).to_be_visible()
    approve.click()
    expect(reviewer.get_by_role("heading", name="Published on")).to_be_visible()
    consumer.get_by_label("Words, number or GTIN").fill("tap")
    consumer.keyboard.press("Enter")
    expect(consumer.locator("tbody a")).to_have_text(["Brass tap"])
    consumer.get_by_role("link", name="Brass tap").click()
    expect(consumer.get_by_role("row", name="Net list EUR 10.00 per piece")).to_contain_text("always")
    assert consumer.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    edited = catalogue(
        article("A", text="Brass tap", prices=price("12.5")), article("B", text="Steel pipe"), article("C")
    )
    open_upload_form(reviewer)
    reviewer.evaluate(DROP, ["edited.xml", edited])
    reviewer.get_by_role("button", name="Upload and check").click()
    reviewer.get_by_role("link", name="Changes").click()
    expect(reviewer.locator(".change summary b")).to_have_text(["Article A", "Product P-B", "Article B"])
    expect(reviewer.locator(".change tbody tr")).to_have_text(
        [
            "Prices · net list 10 EUR per 1 C62 12.50 EUR per 1 C62",
            *["Texts · English · short description Copper pipe Steel pipe"] * 2,
        ]
    )
