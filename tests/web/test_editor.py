"""The editor's pages, filled in and sent as a browser would."""

import io

import pytest
from lxml import html
from werkzeug.datastructures import MultiDict

from datapool.channels import drafts, plan_file
from datapool.errors import PoolError
from datapool.plans.model import EACH_VALUE, Assignment, Items, Plan, Rows, Selection
from tests.catalogues import article, catalogue
from tests.channels.samples import LIST, Erp, add
from tests.planning import column, fixed, script
from tests.support import counts

NESTED = """{"products": [
  {"id": "p1", "name": "Tap", "unit": "doos", "img1": "https://x.example/1.png", "img2": "https://x.example/2.png",
   "variants": [{"sku": "A", "size": "S"}, {"sku": "B", "size": "L"}]},
  {"id": "p2", "name": "Pipe", "unit": "doos", "img1": "https://x.example/3.png", "img2": "",
   "variants": [{"sku": "C", "size": "M"}]}],
 "prices": [{"sku": "A", "net": 1.5}, {"sku": "C", "net": 2.5}]}"""


class Editor:
    def __init__(self, visitor, url):
        self.client = visitor.client
        self.show(visitor.get(url))

    def show(self, response):
        self.status, self.page = response.status_code, html.fromstring(response.text)
        self.form, self.typed = self.page.get_element_by_id("editor"), {}
        return self

    def text(self, xpath="//main"):
        return " ".join(" ".join(found.text_content() for found in self.page.xpath(xpath)).split())

    def fill(self, fields):
        """Only what the page offers. False unticks a box."""
        for name, value in fields.items():
            inputs = self.form.xpath(".//*[@name=$name]", name=name)
            assert inputs, name
            if inputs[0].tag == "select":
                offered = inputs[0].xpath(".//option[not(@disabled)]/@value")
                assert set(value if isinstance(value, list) else [value]) <= set(offered), (name, offered)
        self.typed |= fields
        return self

    def assign(self, row, way, value, **more):
        fields = {"on": "on", "way": way, way: value, **more}
        return self.fill({f"{row}/{name}": given for name, given in fields.items()})

    def send(self, url, **more):
        # lxml keeps the line break that follows <textarea>, and takes a disabled fieldset's inputs.
        data = MultiDict((name, value.removeprefix("\n")) for name, value in self.form.form_values())
        for name, value in (self.typed | more).items():
            data.setlist(name, value if isinstance(value, list) else [value] if value is not False else [])
        return self.client.post(url, data=data, follow_redirects=True)

    def go(self, label):
        link = self.form.xpath(".//a[starts-with(normalize-space(), $label)]/@href", label=label)[0]
        return self.show(self.send(link))

    def press(self, label):
        value = self.form.xpath(".//button[normalize-space() = $label]/@value", label=label)[0]
        return self.show(self.send(self.form.action, do=value))

    def redraw(self):
        return self.show(self.send(self.form.action))

    def preview(self):
        return " ".join(
            html.fromstring(self.send(self.page.xpath("//@data-url")[0]).text).text_content().split()
        )


def test_all_of_a_plan_can_be_built_in_the_editor_and_showing_it_changes_nothing(acme, reviewer):
    erp = add(acme, content=NESTED, assigned=False)
    products, variants, prices = (
        next(one.name for one in erp.setup.transfer_plan.layout.record_sets if one.name.endswith(name))
        for name in ("products", "variants", "prices")
    )
    editor = Editor(reviewer, erp.url).go("Value mappings").press("Add a value mapping")
    editor.fill({"mapping0/name": "Units", "mapping0/given": ["Doos", ""], "mapping0/meant": ["BX", ""]})
    editor.go("Defaults").fill({"type": "complete", "currency": "USD", "language": "nl", "languages": "de"})
    assert "Removed item is off, so none leaves" in editor.redraw().text()

    editor.go("Transfer plan").go("Record set").fill({"record_set": variants, "makes": "article"}).redraw()
    editor.fill({"key": "sku", "filter": 'size == "L"'}).go("Selection")
    editor.fill({"condition": "sku != 'Z'", "removed_item": "expire", "new_item_script": "size != 'XL'"})
    editor.go("General").assign("number/0", "column", "sku").go("Ordering")
    editor.assign("ordering.unit/0", "column", f"{products}: unit", mapping="Units", only_on_insert="on")
    editor.go("Texts").assign("texts.de.short/0", "script", '"Größe " + size')
    editor.assign("texts.keywords/0", "column", "size").press("Add a value")
    editor.assign("texts.keywords/1", "fixed", "brass").go("Prices").press("Add a price")
    editor.fill({"items0/record_set": prices}).redraw().fill({"items0/parent_key": "sku"})
    editor.assign("items0/type/0", "fixed", "nrp").assign("items0/amount/0", "column", "net")

    editor.press("Add a plan").fill({"plan_name": "Products", "record_set": products, "makes": "product"})
    editor.press("Move forward").fill({"key": "id", "grouped": "on"}).go("General")
    editor.assign("manufacturer_number/0", "column", "id").press("Only if filled")
    editor.go("Texts").assign("texts.short/0", "column", "name")
    editor.go("Media").press("Add a picture or document").fill({"items0/replicate": ["img1", "img2"]})
    editor.redraw().assign("items0/source/0", "column", EACH_VALUE)
    assert "Größe S" in editor.preview()
    assert erp.setup.number == 1
    assert "Version 2 is in force" in editor.fill({"note": "All"}).press("Save").text()

    saved = erp.setup.transfer_plan
    assert (saved.type, saved.currency, saved.language, saved.languages) == ("complete", "USD", "nl", ["de"])
    assert saved.value_mappings == {"Units": {"Doos": "BX"}}
    assert saved.plans == [
        Plan(
            *("Products", "product", Rows(products), ["id"], True, Selection()),
            [column("manufacturer_number", "id", only_if_filled=True), column("texts.short", "name")],
            [Items("media", [column("source", EACH_VALUE)], replicate=["img1", "img2"])],
        ),
        Plan(
            *("Articles", "article", Rows(variants, filter='size == "L"'), ["sku"], False),
            Selection("sku != 'Z'", new_item_script="size != 'XL'", removed_item="expire"),
            [
                column("number", "sku"),
                column("ordering.unit", f"{products}: unit", mapping="Units", only_on_insert=True),
                column("texts.keywords", "size"),
                script("texts.de.short", '"Größe " + size'),
                fixed("texts.keywords", "brass", accumulate=True),
            ],
            [Items("prices", [fixed("type", "nrp"), column("amount", "net")], Rows(prices), ["sku"])],
        ),
    ]
    tabs = (
        "Media, 2. Articles, Selection, Record set, Texts, Ordering, Prices, Layout, Value mappings, Defaults"
    )
    for tab in tabs.split(", "):
        editor.go(tab)
    assert editor.redraw().text("//*[@id='standing']") == "Everything is saved"
    erp.publish(NESTED)
    assert {number: one["ordering"]["unit"] for number, one in acme.articles().items()} == {
        "A": "BX",
        "C": "BX",
    }


def test_pick_lists_say_why_a_column_is_hidden_and_problems_show_at_their_place(acme, reviewer):
    erp = add(acme)
    editor = Editor(reviewer, f"{erp.url}?section=ordering")
    stock = "//select[@name='stock/0/column']"
    assert editor.text(f"{stock}/option") == "Choose a column price — 10.50"
    assert "text holds text" in editor.text(f"{stock}/optgroup[contains(@label, 'takes number')]")
    editor.assign("stock/0", "script", "pryce * 2").press("Save")
    assert (editor.status, erp.setup.number) == (422, 2)
    assert "the nearest is price" in editor.text("//*[@id='stock/0/-problems']")
    assert "Version 3" in editor.fill({"stock/0/on": False}).press("Save").text()
    assert erp.setup.transfer_plan.plans[0].assignments[-1] == Assignment("stock", script="pryce * 2")


def test_a_wrong_header_row_is_corrected_and_a_removed_column_lists_its_uses(acme, reviewer):
    erp = add(acme, content="code,number,text,price\n" + LIST, items=[])
    editor = Editor(reviewer, f"{erp.url}?tab=layout").fill({"set0/header_row": "2"}).redraw()
    assert editor.text("//tbody/tr/th") == "id number text price"
    assert "Short description" in editor.text("//*[@id='remove-0-2']//li")
    editor.fill({"set0/3/type": "number", "decimal_mark": "."}).press("Remove text").press("Save")
    saved = erp.setup.transfer_plan
    assert [one.name for one in saved.layout.record_sets[0].columns] == ["id", "number", "price"]
    assert (saved.layout.decimal_mark, saved.plans[0].assignments[1].on) == (".", False)
    assert "No schema changes" in editor.text()


def test_a_key_that_is_renamed_keeps_its_mappings_and_another_key_warns(acme, reviewer):
    erp = add(acme, key=["id"])
    erp.publish()
    renumbered = LIST.replace("id,", "ident,").replace(",A,", ",NEW-A,")
    response = reviewer.post(f"{erp.url}/sample", file=(io.BytesIO(renumbered.encode()), "new.csv"))
    editor = Editor(reviewer, response.location)
    assert "Removed column id FORCE Applying it discards: Record set · Key" in editor.text()
    assert "Version 3 is in force" in editor.press("OK, save these decisions").text()
    assert counts(erp.publish(renumbered), "article") == {"changed": 1, "unchanged": 1}

    editor.go("Transfer plan").go("Record set").fill({"key": "text"}).press("Save")
    assert ("The key changes" in editor.text(), erp.setup.number) == (True, 3)
    assert "Version 4 is in force" in editor.press("Change the key and save").text()


def test_a_missing_column_is_mapped_for_one_provision(acme, uploader):
    erp = add(acme)
    waiting = erp.submit(LIST.replace("price", "prijs"))
    questions = f"/provisions/{waiting.id}/questions"
    assert uploader.texts(questions, "//select[@name='code-0']/option[@selected]") == ["prijs"]
    assert "later provisions" not in uploader.text(questions)
    with pytest.raises(PoolError, match="schema review"):
        acme.answer(waiting, "missing-column", "keep", remember=True)
    uploader.act(questions, run=1, check="missing-column", choice="map", **{"code-0": "prijs"})
    acme.approve(acme.settle(waiting))
    assert acme.articles()["A"]["prices"][0]["amount"] == "10.5"
    assert "The latest delivery lacks price" in uploader.text(erp.url)


def test_the_later_of_two_editors_is_told_and_keeps_their_edits(acme, reviewer):
    erp = add(acme)
    editor = Editor(reviewer, erp.url).assign("brand/0", "fixed", "Mine")
    erp.save(erp.draft(grouped=True))
    assert "command line has saved version 3" in editor.press("Save").text()
    assert "Version 4 is in force" in editor.press("Go on with my edits in its place").press("Save").text()


def test_an_exported_or_earlier_version_comes_into_force_only_by_saving(acme, reviewer):
    erp = add(acme)
    exported = reviewer.get(f"{erp.url}/versions/2.toml").data
    assert plan_file.parsed(io.BytesIO(exported)) == erp.setup.transfer_plan
    editor = Editor(reviewer, f"{erp.url}?version=1")
    assert editor.text("//*[@id='standing']") == "Unsaved edits"
    edited = (io.BytesIO(exported.replace(b"net_list", b"nrp")), "plan.toml")
    editor.show(reviewer.post(f"{erp.url}/import", file=edited))
    assert erp.setup.number == 2
    editor.press("Save")
    assert '"nrp"' in " ".join(reviewer.texts(f"{erp.url}/versions", "//*[@id='version-3']//*[@class='new']"))
    assert "not a plan's TOML file" in reviewer.act(f"{erp.url}/import", file=(io.BytesIO(b"a,b"), "a.csv"))


def test_an_uploader_looks_and_cannot_save(acme, uploader):
    erp = add(acme)
    editor = Editor(uploader, erp.url).assign("brand/0", "fixed", "Mine")
    assert "Brass tap" in editor.preview()
    assert editor.send(erp.url, do="save").status_code == 403


def test_a_plan_over_the_standard_reader_skips_a_range_and_adds_a_fixed_value(acme, reviewer):
    delivery = catalogue(article("A"), article("X1"))
    staged, default = acme.submit(delivery), Erp(acme, "default")
    editor = Editor(reviewer, default.url).assign("brand/0", "fixed", "Ours").go("Selection")
    assert "Brand Ours" in editor.fill({"condition": 'number != "X1"'}).preview().replace("BrandO", "Brand O")
    editor.press("Save")
    acme.approve(acme.settle(staged))
    assert (list(acme.articles()), acme.products()["P-A"]["brand"]) == (["A"], "Ours")


def test_a_file_that_the_default_channel_cannot_read_becomes_a_channels_sample(acme, reviewer):
    failed = acme.submit("Artikelnummer;Omschrijving\nA;Kraan\n", name="Lijst.csv")
    assert "Set up a channel for this file" in reviewer.text(f"/provisions/{failed.id}")
    page = reviewer.act("/channels/new", supplier="acme", delivery=failed.id)
    assert ("Channel lijst" in page, "Omschrijving Kraan Short description" in page) == (True, True)
    assert "Channel lijst is deleted" in reviewer.act("/suppliers/acme/channels/lijst/delete")


def test_a_dry_run_reads_a_file_through_the_chosen_channel(acme, uploader):
    add(acme, key=["id"]).publish()
    assert uploader.texts("/dry-run?supplier=acme&channel=erp", "//option[@selected]") == ["erp"]

    def tried(content):
        file = io.BytesIO(content.encode()), "list.csv"
        return uploader.post("/dry-run", supplier="acme", channel="erp", file=file).text

    assert "This file passes the checks" in tried(LIST)
    assert "section Prices, assignment amount, row 3" in tried(LIST.replace("4.25", "ask"))
    assert "The file has no column price" in tried(LIST.replace("price", "prijs"))


def test_a_file_that_failed_is_not_what_a_plan_is_tried_on(acme, reviewer):
    acme.publish(catalogue(article("A")))
    assert acme.submit(LIST).state == "failed"
    assert "Price · net_list" in Editor(reviewer, Erp(acme, "default").url).preview()


def test_the_sample_can_be_delivered_until_a_delivery_is_kept(acme, reviewer):
    erp = add(acme)
    acme.reject(erp.submit())
    assert "Deliver the sample" in reviewer.text(erp.url)
    erp.publish()
    acme.reject(erp.submit(LIST.replace("4.25", "4.50")))
    assert "Deliver the sample" not in reviewer.text(erp.url)


def test_suggestions_follow_the_answers_and_keep_the_value_mappings_that_were_made(acme, reviewer):
    content = "Code;Naam;Herkomst;Colloprijs;Stukprijs;BTW\nA1;Peer;Holland;9,50;0,95;9\n"
    erp = add(acme, content=content + "A2;Kiwi;Italie;8,50;0,85;9\n" * 9, assigned=False)
    editor = Editor(reviewer, erp.url).go("Value mappings").press("Add a value mapping")
    mine = {"mapping0/name": "Countries", "mapping0/given": ["Holland"], "mapping0/meant": ["BE"]}
    editor.fill(mine).go("Transfer plan").go("Suggest assignments").fill({"question0": "Colloprijs"}).redraw()
    assert "Not assigned: Stukprijs." in editor.text()
    editor.press("Accept the suggestions")
    assert erp.setup.transfer_plan.value_mappings == {"Countries": {"Holland": "BE", "Italie": "IT"}}


def test_edits_outlast_a_button_that_is_refused(acme, reviewer, monkeypatch):
    monkeypatch.setattr(drafts, "MAX_PLANS", 1)
    erp = add(acme)
    editor = Editor(reviewer, erp.url).assign("brand/0", "fixed", "Mine").press("Add a plan")
    assert "A channel has 1 to 1 plans" in editor.text()
    editor.go("Texts").assign("texts.long/0", "fixed", "\0").press("Save")
    assert "cannot hold a NUL" in editor.text()
    editor.press("Save")
    assert "Mine" in [one.fixed for one in erp.setup.transfer_plan.plans[0].assignments]


def test_a_flat_plan_is_split_into_products_and_their_articles(acme, reviewer):
    content = "model,number,text,price\nM1,A,Brass tap,10.50\nM1,B,Brass tap,4.25\n"
    erp = add(acme, content=content)
    editor = Editor(reviewer, erp.url).assign("manufacturer_number/0", "column", "model").go("Record set")
    editor.fill({"makes": "product", "grouped": "on"}).redraw().press("Add a plan")
    assert "Version 3 is in force" in editor.press("Save").text()
    erp.publish(content)
    assert list(acme.products()) == ["M1"]
    assert [one["prices"][0]["amount"] for one in acme.articles().values()] == ["10.5", "4.25"]
