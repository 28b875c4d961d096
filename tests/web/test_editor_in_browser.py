"""From an unknown file to published articles, as a newcomer would, and then a renamed column."""

from playwright.sync_api import expect

from tests.conftest import CORPUS
from tests.web.browsing import open_upload_form

REAL_LIST = CORPUS / "tables" / "nl-bdtotaal.csv"
# Of the same shape, for where the corpus is absent.
OWN_LIST = "Kwekerij Het Veld;;;\n;;;\nArtikelnummer;Artikelomschrijving; Colloprijs ;Stukprijs\n" + "".join(
    f"{700 + row};Aardpeer nr. {row};€ {28 + row},17;€ 1,{row:02}\n" for row in range(48)
)


def click(page, role, name):
    page.get_by_role(role, name=name, exact=True).click()
    # A page shows before its scripts have run.
    page.wait_for_load_state()


def choose_file(page, content):
    file = {"name": "groente.csv", "mimeType": "text/csv", "buffer": content}
    page.get_by_label("Drop a file here").set_input_files(file)


def approve(page):
    for subject in ("statistics", "reviews"):
        tick = page.get_by_role("checkbox", name=f"I agree with the {subject}")
        tick.click()
        expect(tick).to_contain_text("reviewer@acme.example")
    click(page, "button", "Approve data")
    expect(page.get_by_role("heading", name="Published on")).to_be_visible()


def set_up_and_publish(page, content):
    click(page, "link", "Channels")
    click(page, "link", "New channel")
    choose_file(page, content)
    click(page, "button", "Read the sample")
    page.get_by_role("radio", name="Colloprijs").check()
    expect(page.locator("#preview")).to_contain_text("EUR 28.17")
    click(page, "button", "Accept the suggestions")
    click(page, "button", "Deliver the sample")
    approve(page)


def deliver_with_the_price_renamed(page, content):
    open_upload_form(page)
    page.get_by_label("Channel", exact=True).select_option("groente")
    choose_file(page, content.replace(b"Colloprijs", b"Prijs per collo"))
    click(page, "button", "Upload and check")
    click(page, "link", "Review the schema to change the channel for good")
    removed = page.get_by_role("radiogroup", name="Removed column Colloprijs")
    expect(removed).to_contain_text("FORCE")
    expect(removed.get_by_role("radio", name="Renamed to")).to_be_checked()
    click(page, "button", "OK, save these decisions")
    page.get_by_role("link", name="Open its report").click()
    approve(page)


def edit_and_save(page):
    click(page, "link", "Channels")
    click(page, "link", "groente")
    click(page, "link", "Versions")
    with page.expect_download() as exported:
        page.get_by_role("link", name="Export", exact=True).first.click()
    page.get_by_label("Plan file").set_input_files(exported.value.path())
    click(page, "button", "Open the file in the editor")

    brand = page.get_by_role("group", name="Brand")
    brand.get_by_role("checkbox", name="Brand").check()
    brand.get_by_label("Source of Brand").select_option("Script")
    brand.get_by_label("Script for Brand").fill("upper(artikelomschryving)")
    expect(brand).to_contain_text("the nearest is artikelomschrijving")
    brand.get_by_label("Script for Brand").fill("upper(artikelomschrijving)")
    click(page, "link", "Selection")
    expect(page.locator("#preview")).to_contain_text("AARDPEER")

    warnings = []
    page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.dismiss()))
    click(page, "link", "Versions")
    page.get_by_label("Note for this version").press("Enter")
    expect(page.get_by_text("Version 4 is in force")).to_be_visible()
    assert warnings == ["beforeunload"]


def test_a_newcomers_first_channel(sign_in, acme):
    """One test, since starting the pool and the browser takes longer than any of its parts."""

    def prices():
        return [one["prices"][0]["amount"] for one in acme.articles().values()]

    content = REAL_LIST.read_bytes() if REAL_LIST.exists() else OWN_LIST.encode("cp1252")
    page = sign_in("reviewer@acme.example", "reviewer", "acme")
    set_up_and_publish(page, content)
    first = prices()
    assert (len(first), first[0]) == (48, "28.17")
    deliver_with_the_price_renamed(page, content.replace(b"28,17", b"28,95"))
    assert prices() == ["28.95", *first[1:]]
    edit_and_save(page)
