"""The main job in Chromium, against `datapool serve`."""

import time

from playwright.sync_api import expect

from datapool.accounts.actors import COMMAND_LINE
from datapool.provisions.queries import get_provision
from tests.catalogues import article, catalogue, gtin, price
from tests.web.browsing import PATIENCE_MILLISECONDS, open_upload_form

PHONE = {"width": 390, "height": 800}
DROP = """([name, content]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([content], name));
    const drop = new DragEvent("drop", { dataTransfer, bubbles: true });
    document.querySelector(".drop-zone").dispatchEvent(drop);
}"""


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
    expect(consumer.get_by_text("No products here yet")).to_be_visible()
    approve.click()
    expect(reviewer.get_by_role("heading", name="Published on")).to_be_visible()
    consumer.get_by_label("Words, number or GTIN").fill("tap")
    consumer.keyboard.press("Enter")
    expect(consumer.locator("tbody th a")).to_have_text(["Brass tap"])
    consumer.get_by_role("link", name="Brass tap").click()
    consumer.locator("#offers a").click()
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


def wait_for(find):
    deadline = time.monotonic() + PATIENCE_MILLISECONDS / 1000
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


def mail_about(inbox, provision, news):
    subject = f"Provision {provision.id} {news}"
    mails = wait_for(lambda: [mail for _, mail in inbox.messages if subject in mail["Subject"]])
    return mails[0].get_body("html").get_content()


def approve(page, address, provision):
    page.goto(f"{address}/provisions/{provision.id}")
    for subject in ("statistics", "reviews"):
        tick = page.get_by_role("checkbox", name=f"I agree with the {subject}")
        tick.click()
        expect(tick).to_be_checked()
    page.get_by_role("button", name="Approve data").click()
    expect(page.get_by_role("heading", name="Published on")).to_be_visible()


def test_three_emailed_questions_stop_a_bad_delivery_and_the_next_is_not_asked(
    pool, acme, inbox, address, new_page, sign_in
):
    def delivery(count, renumbered="A", amount="10"):
        """The first five may have new numbers, and the next five another price."""
        return catalogue(
            *(
                article(
                    f"{renumbered if n < 5 else 'A'}{n}",
                    gtin=gtin(n + 1),
                    part=f"P{n}",
                    prices=price(amount if 5 <= n < 10 else "10"),
                )
                for n in range(count)
            )
        )

    def master():
        return {number: (one["id"], one["prices"][0]["amount"]) for number, one in acme.articles().items()}

    def follow(page, question, choice):
        page.goto("about:blank")
        page.set_content(mail)
        page.locator(f"a[href$='#{question}']", has_text=choice).click()
        form = page.locator(f"#{question}")
        expect(form.get_by_role("radio", name=choice)).to_be_checked()
        return form

    def save(form, verdict):
        form.get_by_role("button", name="Save this answer").press("Enter")
        expect(form.page.locator("#verdict")).to_contain_text(verdict)

    reviewer = sign_in("reviewer@acme.example", "reviewer", "acme")
    approve(reviewer, address, acme.upload(delivery(36)))
    before = master()

    second = acme.upload(delivery(24, renumbered="B", amount="1000"))
    mail = mail_about(inbox, second, "has questions for you")
    assert "Not ready: 3 questions" in mail and "factor of about 100" in mail

    guest = new_page(viewport=PHONE)
    form = follow(guest, "mass-removal", "Remove")
    assert get_provision(pool, COMMAND_LINE, second.id).answers == {}
    assert guest.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    form.get_by_label("Except A24").check()
    form.get_by_text("Except more records by number").click()
    form.get_by_label("Numbers, one on each line").fill("A35")
    save(form, "2 questions need")
    for question, choice, verdict in (
        ("renumbering", "Renumber", "one question needs"),
        ("price-jump", "Keep", "A mass removal is accepted"),
    ):
        form = follow(reviewer, question, choice)
        form.get_by_label("Do this for later provisions too").check()
        save(form, verdict)
    assert master() == before
    approve(reviewer, address, second)

    def expected(prefix):
        staying = {f"A{n}": before[f"A{n}"] for n in (*range(5, 25), 35)}
        return staying | {f"{prefix}{n}": before[f"A{n}"] for n in range(5)}

    assert master() == expected("B")
    assert set(acme.clean_set()) == {f"A{n}" for n in range(25, 35)}

    third = acme.upload(delivery(25, renumbered="C", amount="1100"))
    assert "The remembered choice “keep” was applied" in mail_about(inbox, third, "is ready for review")
    reviewer.goto(f"{address}/provisions/{third.id}")
    expect(reviewer.locator("#notes p")).to_contain_text(["choice renumber was applied", "Held back: 5"])
    approve(reviewer, address, third)
    assert master() == {number: kept for number, kept in expected("C").items() if number != "A35"}


def test_an_administrator_invites_by_keyboard_and_the_mail_lets_the_person_in(acme, sign_in, new_page, inbox):
    page = sign_in("administrator@acme.example", "administrator", "acme", viewport=PHONE)
    for link in ("Settings", "People"):
        page.get_by_role("link", name=link).press("Enter")
    page.get_by_role("button", name="Invite a person").press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.type("new@acme.example\n")
    expect(page.get_by_role("alert")).to_contain_text("on its way")
    deadline = time.monotonic() + PATIENCE_MILLISECONDS / 1000
    while not inbox.messages:
        assert time.monotonic() < deadline
        time.sleep(0.05)

    invited = new_page()
    invited.set_content(inbox.messages[0][1].get_body("html").get_content())
    invited.get_by_role("link", name="Choose a password").click()
    for label in ("New password", "New password again"):
        invited.get_by_label(label, exact=True).fill("a long enough phrase")
    invited.keyboard.press("Enter")
    expect(invited.get_by_role("heading", name="Provisions", exact=True)).to_be_visible()
