"""From an unknown file to published articles, as a newcomer would, and then a renamed column."""

from playwright.sync_api import expect

from tests.web.browsing import open_upload_form

OWN_LIST = "Kwekerij Het Veld;;;\n;;;\nArtikelnummer;Omschrijving; Colloprijs ;Stukprijs\n" + "".join(
    f"{700 + row};Zaailing nr. {row};€ {12 + row},50;€ 1,{row:02}\n" for row in range(12)
)


def click(page, role, name):
    page.get_by_role(role, name=name, exact=True).click()


def choose_file(page, content):
    file = {"name": "prijslijst.csv", "mimeType": "text/csv", "buffer": content}
    page.get_by_label("Drop a file here").set_input_files(file)


def approve(page):
    for subject in ("statistics", "reviews"):
        tick = page.get_by_role("checkbox", name=f"I agree with the {subject}")
        tick.click()
        expect(tick).to_contain_text("reviewer@acme.example")
    click(page, "button", "Approve data")
    expect(page.get_by_role("heading", name="Published on")).to_be_visible()


def set_up_and_publish(page, content, first_price):
    click(page, "link", "Channels")
    click(page, "link", "New channel")
    choose_file(page, content)
    click(page, "button", "Read the sample")
    page.get_by_role("radio", name="Colloprijs").check()
    expect(page.locator("#preview")).to_contain_text(f"EUR {first_price}")
    click(page, "button", "Accept the suggestions")
    click(page, "button", "Deliver the sample")
    approve(page)


def deliver_with_the_price_renamed(page, content):
    open_upload_form(page)
    page.get_by_label("Channel", exact=True).select_option("prijslijst")
    choose_file(page, content.replace(b"Colloprijs", b"Prijs per collo"))
    click(page, "button", "Upload and check")
    click(page, "link", "Review the schema to change the channel for good")
    removed = page.get_by_role("radiogroup", name="Removed column Colloprijs")
    expect(removed).to_contain_text("FORCE")
    expect(removed.get_by_role("radio", name="Renamed to")).to_be_checked()
    click(page, "button", "OK, save these decisions")
    page.get_by_role("link", name="Open its report").click()
    approve(page)


def prices(acme):
    return {number: [price["amount"] for price in one["prices"]] for number, one in acme.articles().items()}


def test_a_real_price_list(corpus, sign_in, acme):
    content = (corpus / "tables" / "nl-bdtotaal.csv").read_bytes()
    page = sign_in("reviewer@acme.example", "reviewer", "acme")
    set_up_and_publish(page, content, "28.17")
    first = prices(acme)
    assert (len(first), first["10000"]) == (48, ["28.17"])
    deliver_with_the_price_renamed(page, content.replace(b"28,17", b"29,00"))
    assert prices(acme) == first | {"10000": ["29"]}


def test_a_list_of_our_own_and_editing_its_plan(sign_in, acme):
    content = OWN_LIST.encode("cp1252")
    page = sign_in("reviewer@acme.example", "reviewer", "acme")
    set_up_and_publish(page, content, "12.50")
    first = prices(acme)
    assert (len(first), first["700"]) == (12, ["12.5"])
    deliver_with_the_price_renamed(page, content.replace(b"12,50", b"12,95"))
    assert prices(acme) == first | {"700": ["12.95"]}

    click(page, "link", "Channels")
    click(page, "link", "prijslijst")
    brand = page.get_by_role("group", name="Brand")
    brand.get_by_role("checkbox", name="Brand").check()
    brand.get_by_label("Source of Brand").select_option("Script")
    brand.get_by_label("Script for Brand").fill("upper(omschryving)")
    expect(brand).to_contain_text("the nearest is omschrijving")
    brand.get_by_label("Script for Brand").fill("upper(omschrijving)")
    click(page, "link", "Selection")
    expect(page.locator("#preview")).to_contain_text("ZAAILING NR. 0")

    warnings = []
    page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.dismiss()))
    click(page, "link", "Versions")
    click(page, "button", "Save")
    expect(page.get_by_text("Version 4 is in force")).to_be_visible()
    assert warnings == ["beforeunload"]
