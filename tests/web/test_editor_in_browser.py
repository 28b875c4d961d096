"""From an unknown file to published articles, as a newcomer would, and then a renamed column."""

from playwright.sync_api import expect

from tests.web.browsing import open_upload_form

OWN_LIST = "Kwekerij Het Veld;;;\n;;;\nArtikelnummer;Omschrijving; Colloprijs ;Stukprijs\n" + "".join(
    f"{700 + row};Zaailing nr. {row};€ {12 + row},55;€ 1,{row:02}\n" for row in range(12)
)


def click(page, role, name):
    page.get_by_role(role, name=name, exact=True).click()


def choose_file(page, name, content):
    file = {"name": f"{name}.csv", "mimeType": "text/csv", "buffer": content}
    page.get_by_label("Drop a file here").set_input_files(file)


def approve(page):
    for subject in ("statistics", "reviews"):
        tick = page.get_by_role("checkbox", name=f"I agree with the {subject}")
        tick.click()
        expect(tick).to_contain_text("reviewer@acme.example")
    click(page, "button", "Approve data")
    expect(page.get_by_role("heading", name="Published on")).to_be_visible()


def set_up_and_publish(page, name, content, first_price):
    click(page, "link", "Channels")
    click(page, "link", "New channel")
    choose_file(page, name, content)
    click(page, "button", "Read the sample")
    page.get_by_role("radio", name="Colloprijs").check()
    expect(page.locator("#preview")).to_contain_text(f"EUR {first_price}")
    click(page, "button", "Accept the suggestions")
    click(page, "button", "Deliver the sample")
    approve(page)


def deliver_with_the_price_renamed(page, name, content):
    open_upload_form(page)
    page.get_by_label("Channel", exact=True).select_option(name)
    choose_file(page, name, content.replace(b"Colloprijs", b"Prijs per collo"))
    click(page, "button", "Upload and check")
    click(page, "link", "Review the schema to change the channel for good")
    removed = page.get_by_role("radiogroup", name="Removed column Colloprijs")
    expect(removed).to_contain_text("FORCE")
    expect(removed.get_by_role("radio", name="Renamed to")).to_be_checked()
    click(page, "button", "OK, save these decisions")
    page.get_by_role("link", name="Open its report").click()
    approve(page)


def from_unknown_file_to_a_renamed_column(page, acme, name, content, count, first_price):
    def prices():
        return [one["prices"][0]["amount"] for one in acme.articles().values()][-count:]

    before = len(acme.articles())
    set_up_and_publish(page, name, content, first_price.replace(",", "."))
    first = prices()
    assert (len(acme.articles()) - before, first[0]) == (count, first_price.replace(",", "."))
    raised = first_price[:-2] + "95"
    deliver_with_the_price_renamed(page, name, content.replace(first_price.encode(), raised.encode()))
    assert prices() == [raised.replace(",", "."), *first[1:]]


def edit_and_save(page):
    click(page, "link", "Channels")
    click(page, "link", "zaailingen")
    click(page, "link", "Versions")
    with page.expect_download() as exported:
        page.get_by_role("link", name="Export", exact=True).first.click()
    page.get_by_label("Plan file").set_input_files(exported.value.path())
    click(page, "button", "Open the file in the editor")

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
    page.get_by_label("Note for this version").press("Enter")
    expect(page.get_by_text("Version 4 is in force")).to_be_visible()
    assert warnings == ["beforeunload"]


def test_a_newcomers_first_channels(request, subtests, sign_in, acme):
    """One test, since starting the pool and the browser takes longer than either part."""
    page = sign_in("reviewer@acme.example", "reviewer", "acme")
    from_unknown_file_to_a_renamed_column(page, acme, "zaailingen", OWN_LIST.encode("cp1252"), 12, "12,55")
    edit_and_save(page)
    with subtests.test("a real price list"):
        content = (request.getfixturevalue("corpus") / "tables" / "nl-bdtotaal.csv").read_bytes()
        from_unknown_file_to_a_renamed_column(page, acme, "nl-bdtotaal", content, 48, "28,17")
