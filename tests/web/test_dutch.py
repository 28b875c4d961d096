"""Reports and e-mails in Dutch, through the real pipeline."""

import io
import re
from string import Formatter

import pytest
from babel.messages.pofile import read_po
from lxml import html
from python_calamine import CalamineWorkbook
from sqlalchemy import update

from datapool.accounts.actors import COMMAND_LINE
from datapool.accounts.models import Channel
from datapool.drop.reports import find_report
from datapool.phrases import say
from datapool.records.model import Article, Dimensions
from datapool.reference import Reference
from datapool.reports import outbox
from datapool.reports.differences import differences
from datapool.translations import DUTCH_FILE, speaking, translated
from datapool.translations.extraction import messages
from tests.catalogues import article, catalogue, element, features, gtin, media, price
from tests.parcels import parcel

TABS = ("", "/questions", "/statistics", "/review", "/review?check=invalid-gtin", "/changes", "/history")
# None is also a Dutch word, so these give away a sentence that was never marked.
ENGLISH_WORDS = re.compile(
    r"\b(the|and|not|with|this|that|are|for|from|your|line|new|provision|products|articles?)\b", re.IGNORECASE
)


@pytest.fixture(scope="module")
def dutch():
    with DUTCH_FILE.open("rb") as file:
        return {one.id: one.string for one in read_po(file) if one.id}


def lamp(number, *more, **parts):
    return article(number, *more, **{"text": f"Lamp {number}"} | parts)


@pytest.fixture
def waiting(acme):
    kept = [lamp("A"), lamp("B", media("https://acme.example/b.jpg")), lamp("C", gtin=gtin(1))]
    acme.publish(catalogue(*kept, *(lamp(f"X{n}") for n in range(12))))
    second = catalogue(
        lamp("A", prices=price("1250.5")),
        lamp("B", features({"EF000001": "true"}), prices=price("11", start="2020-01-01")),
        lamp("C2", gtin=gtin(1), part="P-C"),
        lamp("D", gtin="12345", unit="hoop"),
        lamp("E", prices=price("tien"), unit="Stück", per="0"),
        lamp("F", prices=price("-1") + price("0", "nrp"), details=element("DELIVERY_TIME", "snel")),
        lamp("G", text=None),
        lamp("H", media("C:\\foto.jpg"), prices=price("5", start="2020-13-45")),
        lamp("I", text="Een"),
        lamp("I", text="Twee"),
        lamp("{J}&lt;i&gt;", prices="", unit=None),
    )
    return acme.submit(
        parcel(second, ReportLanguage="NL", Kleur="rood", PublishMethod="AutoAcceptStagingData")
    )


def mails(pool):
    outbox.send_due(pool)
    return outbox.mailbox(pool, COMMAND_LINE)


def shown(markup):
    """With what only a screen reader or a phone shows, and without codes."""
    page = html.fromstring(markup)
    return " ".join(page.xpath("//text()[not(parent::code)] | //@aria-label | //@data-label | //@alt"))


def english_in(text, dutch):
    text = " ".join(re.sub(r"http\S+|\b[a-z]+(-[a-z]+)+\b", "", text).split())
    pieces = {
        piece.strip()
        for english, translation in dutch.items()
        for piece, *_ in Formatter().parse(english)
        if len(piece.split()) > 1 and re.search("[a-z]{3}", piece) and piece.strip() not in translation
    }
    return [piece for piece in pieces if piece in text] + [
        text[max(0, word.start() - 30) : word.end() + 30] for word in ENGLISH_WORDS.finditer(text)
    ]


def test_every_message_is_translated(dutch):
    assert messages() == {english for english, translation in dutch.items() if translation}, (
        "Run `make messages`, and fill in what is empty in nl.po."
    )


def test_a_translation_has_the_placeholders_and_markup_of_its_message(dutch):
    def parts(text):
        fields = {(name, "" if spec == "n" else spec) for _, name, spec, _ in Formatter().parse(text) if name}
        return fields, re.findall("<.*?>", text)

    assert [english for english, translation in dutch.items() if parts(english) != parts(translation)] == []


def test_numbers_follow_the_language_and_str_stays_english():
    phrase = say("Refused records: {count:,}.", count=1234)
    with speaking("nl"):
        assert (translated(phrase), str(phrase)) == ("Geweigerde records: 1.234.", "Refused records: 1,234.")
    assert translated(phrase) == str(phrase)


def test_a_changed_measure_has_a_decimal_comma(pool):
    old, new = (
        Article(number="A", gtin=None, status_code="126", prices=[], dimensions=Dimensions(weight=weight))
        for weight in ("1.25", "1.255")
    )
    with speaking("nl"):
        assert differences(old, new, Reference(pool.store)) == [
            ("Afmetingen · gewicht", "1,25", "1,255", None)
        ]


def test_the_channel_sets_the_language_before_the_file_is_opened(pool, acme, uploader):
    with pool.transaction() as session:
        session.execute(update(Channel).values(parameters={"report_language": "nl"}))
    queued = acme.upload(catalogue(lamp("A")))
    assert uploader.get(f"/provisions/{queued.id}/progress").json["activity"]["text"] == "Wacht op verwerking"
    acme.settle(queued)
    assert "staat klaar voor beoordeling" in mails(pool)[0].subject


def test_the_waiting_mail_and_its_link_are_dutch(pool, stranger, waiting):
    mail = mails(pool)[0]
    assert mail.subject.startswith(f"[acme] Levering {waiting.id} heeft vragen voor u")
    assert "gaat van 10 EUR per 1 naar 1250,5 EUR per 1" in mail.text
    assert "PRICE_AMOUNT is geen getal. De prijs wordt weggelaten" in mail.text
    assert '<html lang="nl">' in mail.html and "{J}&lt;i&gt;" in mail.html
    link = re.search(r"/provisions/\S+choice=keep[^#]+", mail.text)[0]
    assert stranger.page(link).get("lang") == "nl"
    assert "U bent hier via een link in een e-mail" in stranger.text(link)


def test_no_tab_or_mail_holds_english(pool, acme, reviewer, waiting, dutch):
    def pages(provision):
        path = f"/provisions/{provision.id}"
        found = [shown(reviewer.get(path + tab, follow_redirects=True).text) for tab in TABS]
        return [*found, shown(find_report(pool, COMMAND_LINE, "latest.html").content)]

    assert len(waiting.summary.findings) >= 10 and len(waiting.summary.questions) >= 6
    texts = pages(waiting)
    acme.answer(waiting, "mass-removal", "remove", remember=True)
    mails(pool)
    staged = acme.as_delivered(acme.settle(waiting))
    texts += pages(staged)
    mails(pool)
    texts += pages(acme.approve(staged))
    failed = acme.submit(parcel(catalogue(), ReportLanguage="NL"))
    texts += pages(failed)
    assert "De catalogus bevat geen producten of artikelen." in texts[-2]
    sent = [mail for mail in mails(pool) if mail.provision_id >= waiting.id]
    assert {mail.event for mail in sent} == {"waiting", "staged", "published", "failed"}
    texts += [text for mail in sent for text in (mail.subject, mail.text, shown(mail.html))]
    assert english_in(" ".join(texts), dutch) == []
    assert english_in(shown(reviewer.get(f"/provisions/{waiting.id}?language=en").text), dutch)


def test_the_switch_lasts_for_the_session_and_only_reports_follow_it(reviewer, uploader, waiting):
    path = f"/provisions/{waiting.id}"
    [to_english] = reviewer.page(path).xpath("//a[@hreflang='en']/@href")
    assert "Not ready" in reviewer.text(to_english) and "Quality score" in reviewer.text(f"{path}/statistics")
    assert uploader.page(path).get("lang") == "nl"
    assert uploader.page("/provisions").get("lang") == "en"
    assert uploader.page(f"{path}?language=xx").get("lang") == "nl"
    assert uploader.api(f"provisions/{waiting.id}").json["not_automatic_because"].startswith("No reviewer")


def test_forms_refuse_in_dutch(reviewer, waiting):
    path, run = f"/provisions/{waiting.id}", waiting.run.number
    assert "Beantwoord eerst de vragen." in reviewer.act(f"{path}/approve", run=run, when="now")
    refused = reviewer.post(f"{path}/questions", run=run, check="price-jump", choice="keep", numbers="{x}<b>")
    assert "Deze vraag gaat niet over {x}&lt;b&gt;." in refused.text


def test_the_workbook_is_dutch(reviewer, waiting, dutch):
    content = reviewer.get(f"/provisions/{waiting.id}/findings.xlsx", buffered=True).data
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    assert workbook.sheet_names == ["Bevindingen 1", "Wat te doen"]
    findings, remedies = (
        workbook.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in workbook.sheet_names
    )
    assert findings[0][:3] == ["Regel", "Record", "Ernst"]
    # The column of values is the supplier's own text.
    cells = [cell for row in findings + remedies for cell in (*row[:6], *row[7:])]
    assert english_in(" ".join(map(str, cells)), dutch) == []
