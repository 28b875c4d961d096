from hashlib import sha256

import pytest

from datapool.media.store import media_key
from datapool.storage import content_of
from tests.catalogues import article, catalogue, media, update
from tests.parcels import packed, parameters, picture
from tests.support import counts

RED, GREEN, BLUE = map(picture, ("red", "green", "blue"))
DATA = catalogue(article("A", media("a.png")), article("B", media("b.png")), article("C"))
WHOLE = packed({"data.xml": DATA, "pictures/a.png": RED, "pictures/b.png": GREEN})


@pytest.fixture(params=[True, False], ids=["skipping", "reading"])
def skips(request, configure):
    configure(skip_unchanged=request.param)
    return request.param


def files(supplier, number):
    """The content behind each of the product's media."""
    stored = (one.get("stored") for one in supplier.products()[f"P-{number}"]["media"])
    return [one and content_of(supplier.pool.store, media_key(one["sha256"])) for one in stored]


def messages(supplier, provision):
    return {one.check: f"{one.message} {one.value}" for one in supplier.findings(provision)}


def test_only_named_files_are_stored_and_each_content_once(acme, pool):
    same, unnamed = picture("teal"), picture("olive")
    provision = acme.publish(packed({"data.xml": DATA, "a.png": same, "b.png": same, "c.png": unnamed}))
    assert files(acme, "A") == files(acme, "B") == [same]
    assert not pool.store.find(media_key(sha256(unnamed).hexdigest()))
    assert messages(acme, provision)["unused-files"].endswith("1. c.png")


@pytest.mark.parametrize(
    ("source", "members"),
    [
        ("https://acme.example/img/My%20Tap.PNG?v=2", {"pictures/my tap.png": RED}),
        ("img\\new\\a.png", {"export/img/new/a.png": RED, "export/img/old/a.png": GREEN}),
        ("a.png", {"a.png": RED, "old/a.png": GREEN}),
        ("a.png", {"x/a.png": RED, "y/a.png": RED}),
        ("a.png", {"a.png": RED, "A.PNG": GREEN}),
    ],
)
def test_a_file_is_matched_by_path_or_else_by_name(acme, source, members):
    acme.publish(packed({"data.xml": catalogue(article("A", media(source))), **members}))
    assert files(acme, "A") == [RED]


def test_different_files_that_fit_equally_well_are_ambiguous(acme):
    provision = acme.publish(packed({"data.xml": DATA, "x/a.png": RED, "y/a.png": GREEN}))
    assert files(acme, "A") == [None]
    assert "x/a.png, y/a.png" in messages(acme, provision)["ambiguous-file"]


def test_a_product_does_not_get_the_namesake_from_another_folder(acme, skips):
    data = catalogue(article("A", media("a/front.png")), article("B", media("b/front.png")))
    acme.publish(packed({"data.xml": data, "a/front.png": RED}))
    assert (files(acme, "A"), files(acme, "B")) == ([RED], [None])
    acme.publish(packed({"b/front.png": GREEN}))
    provision = acme.publish(packed({"front.png": BLUE}))
    assert provision.summary.findings == {"ambiguous-file": 2}
    assert (files(acme, "A"), files(acme, "B")) == ([RED], [GREEN])


def test_files_need_not_be_resent(acme, skips):
    acme.publish(WHOLE)
    for upload in (DATA, WHOLE):
        provision = acme.submit(upload)
        assert (provision.state, provision.summary.changes, provision.summary.findings) == ("staged", 0, {})
        assert provision.summary.skipped == 3 * skips
        acme.approve(provision)
    acme.publish(update(article("A", media("a.png"), text="Other"), article("D", media("B.png"))))
    assert (files(acme, "A"), files(acme, "D")) == ([RED], [GREEN])


def test_one_suppliers_file_is_not_anothers(acme, rival):
    acme.publish(WHOLE)
    rival.publish(packed({"data.xml": DATA, "a.png": BLUE}))
    rival.publish(update(article("D", media("b.png"))))
    assert (files(rival, "D"), files(acme, "A")) == ([None], [RED])


def test_a_changed_picture_changes_an_unchanged_record(acme, skips):
    acme.publish(WHOLE)
    provision = acme.publish(packed({"data.xml": DATA, "a.png": BLUE, "b.png": GREEN}))
    assert counts(provision, "product") == {"changed": 1, "unchanged": 2}
    assert counts(provision, "article") == {"unchanged": 3}
    assert files(acme, "A") == [BLUE]
    assert acme.submit(DATA).summary.skipped == 3 * skips


def test_media_alone_are_a_mutation(acme, skips):
    acme.publish(DATA)
    provision = acme.publish(packed({"new/A.PNG": RED, "readme.txt": "Hello"}), "complete")
    assert (provision.type, counts(provision, "product")) == ("mutation", {"changed": 1})
    assert provision.summary.products.changed_fields == {"media": 1}
    assert (files(acme, "A"), len(acme.articles())) == ([RED], 3)
    again = acme.submit(DATA)
    assert (again.summary.changes, again.summary.skipped) == (0, 3 * skips)


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"leaflet.pdf": "%PDF-1.7"}, "no published product names its files (leaflet.pdf)"),
        ({"a.png": RED, "data.xml": "<BMEKAT/>"}, "no catalogue that the pool reads, only data.xml"),
        ({"data.xml": DATA, "rest.zip": WHOLE}, "another archive (rest.zip)"),
        ({"a.png": RED, "parameters.xml": parameters(SkipLoadAttachments="true")}, "skips all"),
    ],
    ids=range(4),
)
def test_an_archive_that_was_meant_otherwise_fails(acme, members, words):
    acme.publish(DATA)
    assert words in acme.submit(packed(members)).reason


def test_an_archive_that_a_product_names_is_a_document(acme):
    acme.publish(packed({"data.xml": catalogue(article("A", media("cad.zip"))), "cad.zip": WHOLE}))
    assert files(acme, "A") == [WHOLE]


def test_skipped_attachments_and_refused_records_keep_their_files(acme):
    acme.publish(WHOLE)
    skip = parameters(SkipLoadAttachments="true")
    acme.publish(packed({"data.xml": DATA, "a.png": BLUE, "parameters.xml": skip}))
    refused = acme.publish(
        packed({"data.xml": update(article("A", media("a.png"), text=None)), "a.png": BLUE})
    )
    assert (refused.summary.refused, files(acme, "A")) == (1, [RED])


def test_a_rejected_file_is_not_in_the_pool(acme):
    acme.publish(packed({"data.xml": DATA, "a.png": RED}))
    acme.reject(acme.submit(packed({"a.png": BLUE, "b.png": BLUE})))
    acme.publish(update(article("D", media("a.png", "b.png"))))
    assert files(acme, "D") == [RED, None]


def test_restore_brings_the_old_picture_back(acme, skips):
    acme.publish(WHOLE)
    acme.approve(acme.restore(acme.publish(packed({"a.png": BLUE}))))
    acme.publish(DATA)
    acme.publish(update(article("D", media("a.png"))))
    assert files(acme, "A") == files(acme, "D") == [RED]


def test_unresolved_names_give_one_warning(acme, skips):
    more = article("C", media("c.png", "c.pdf", "https://acme.example/c.jpg"))
    data = catalogue(article("A", media("a.png")), article("B", media("b.png")), more)
    for upload in (packed({"data.xml": data, "a.png": RED}), data):
        provision = acme.publish(upload)
        assert provision.summary.findings == {"missing-files": 1}
        assert "2. For example: b.png, c.pdf, c.png." in messages(acme, provision)["missing-files"]
    assert not acme.publish(packed(dict.fromkeys(["b.png", "c.png", "c.pdf"], RED))).summary.findings


def test_a_supplier_who_sends_no_files_is_not_warned_every_night(acme, rival):
    assert not acme.publish(DATA).summary.findings
    zipped = packed({"data.xml": DATA})
    assert [rival.publish(zipped).summary.findings for _ in range(2)] == [{"missing-files": 1}, {}]


@pytest.mark.parametrize(("first", "second"), [("1/front.png", "front.png"), ("front.png", "2/front.png")])
def test_the_very_path_wins_over_a_partial_fit(acme, skips, first, second):
    acme.publish(packed({"data.xml": catalogue(article("A", media(first))), first: RED}))
    acme.publish(packed({"data.xml": update(article("B", media(second))), second: BLUE}))
    assert (files(acme, "A"), files(acme, "B")) == ([RED], [BLUE])


@pytest.mark.parametrize(
    "beside", [{}, {"data.xml": catalogue(article("A", media("1/front.png")))}], ids=range(2)
)
def test_a_file_in_another_folder_replaces_none(acme, skips, beside):
    acme.publish(packed({"data.xml": catalogue(article("A", media("1/front.png"))), "1/front.png": RED}))
    assert not acme.publish(packed({"9/front.png": RED, **beside})).summary.findings
    provision = acme.publish(packed({"9/front.png": BLUE, **beside}))
    assert (provision.summary.findings, files(acme, "A")) == ({"ambiguous-file": 1}, [RED])
    acme.publish(packed({"front.png": GREEN, **beside}))
    assert files(acme, "A") == [GREEN]


@pytest.mark.parametrize("url", ["https://acme.example/image.png?id={}", "https://{}.example/image.png"])
def test_different_addresses_that_fit_one_file_are_ambiguous(acme, url):
    data = catalogue(*(article(number, media(url.format(number))) for number in "AB"))
    provision = acme.publish(packed({"data.xml": data, "image.png": RED}))
    assert provision.summary.findings == {"ambiguous-file": 2}
    assert files(acme, "A") == files(acme, "B") == [None]
