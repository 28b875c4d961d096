import io
import zipfile

import pytest

from datapool.accounts.actors import COMMAND_LINE, Actor
from datapool.errors import Forbidden
from datapool.formats.parameters import Parameters
from datapool.provisions import preferences, review
from tests.catalogues import article, catalogue, price, update

FOUR = [article(number) for number in "ABCD"]


def reviewer(supplier):
    return Actor("reviewer@acme.example", "reviewer", supplier.id, user_id=1)


def ask_for_it(supplier, threshold=25):
    parameters = Parameters(publish_automatically=True, error_threshold=threshold)
    preferences.set_channel(supplier.pool, COMMAND_LINE, supplier.code, "default", parameters)


@pytest.fixture
def automatic(acme, pool):
    ask_for_it(acme)
    preferences.allow_automatic_publishing(pool, reviewer(acme), "acme", True)
    assert acme.submit(catalogue(*FOUR)).state == "published"
    return acme


def held(provision):
    assert provision.state == "staged"
    return str(provision.summary.held_because)


def test_only_the_suppliers_reviewer_switches_it_on(acme, pool):
    ask_for_it(acme)
    for actor in (COMMAND_LINE, Actor("uploader", "uploader", acme.id)):
        with pytest.raises(Forbidden):
            preferences.allow_automatic_publishing(pool, actor, "acme", True)

    assert "No reviewer" in held(acme.submit(catalogue(*FOUR)))


def test_refused_records_are_at_most_the_threshold(automatic):
    one, two = article("C", text=None), article("D", text=None)

    assert automatic.submit(catalogue(*FOUR[:3], two)).state == "published"
    assert "2 of 4 records" in held(automatic.submit(catalogue(*FOUR[:2], one, two)))


def test_it_needs_a_threshold(automatic):
    ask_for_it(automatic, None)

    assert "No error threshold" in held(automatic.submit(catalogue(*FOUR)))


def test_never_under_the_two_people_rule(automatic):
    automatic.configure(two_people=True)

    assert "two people" in held(automatic.submit(catalogue(*FOUR)))


def test_never_after_a_dropped_mutation(automatic, pool):
    review.withdraw(pool, COMMAND_LINE, automatic.upload(update(article("E"))).id)

    assert "earlier mutation" in held(automatic.submit(catalogue(*FOUR)))


def test_never_with_a_misspelt_parameter(automatic):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packing:
        packing.writestr("catalogue.xml", catalogue(*FOUR))
        packing.writestr(
            "parameters.xml", "<UCProcessParameters><SkipLoadPrice>true</SkipLoadPrice></UCProcessParameters>"
        )

    assert "something unknown" in held(automatic.submit(archive.getvalue()))


def test_never_when_most_products_expire_by_their_status(automatic):
    expired = (article(number, details='<PRODUCT_STATUS type="130"/>') for number in "ABC")

    assert "would expire" in held(automatic.submit(update(*expired)))


def test_never_a_restore(automatic):
    assert automatic.restore(automatic.submit(update(article("E")))).state == "staged"


@pytest.mark.parametrize(
    ("delivery", "code", "choice", "later"),
    [
        (catalogue(FOUR[0]), "mass-removal", "remove", "staged"),
        (catalogue(FOUR[0]), "mass-removal", "keep", "published"),
        (update(article("A", prices=price("99"))), "price-jump", "accept", "staged"),
        (update(article("A", prices=price("99"))), "price-jump", "keep", "published"),
    ],
    ids=["remove", "keep records", "accept", "keep prices"],
)
def test_an_answer_only_stages_and_so_does_a_drastic_remembered_one(automatic, delivery, code, choice, later):
    provision = automatic.submit(delivery)
    assert provision.state == "waiting"

    provision = automatic.answer(provision, code, choice, remember=True)
    assert provision.state == "staged"

    automatic.reject(provision)
    assert automatic.submit(delivery).state == later
