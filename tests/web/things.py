"""One of each thing that a route's address can name."""

from contextlib import closing
from hashlib import sha256
from secrets import token_hex

import pytest

from datapool.accounts import consumers, tokens
from datapool.accounts.actors import COMMAND_LINE, Actor
from datapool.consumers import faults
from datapool.consumers.changes import ChangeFilter
from datapool.exports import saved
from datapool.exports.downloads import Download
from datapool.exports.selections import Selection
from datapool.provisions.attribute_changes import save_attribute
from datapool.records.attributes import Attribute
from datapool.reports import outbox
from datapool.webhooks import managing
from tests.catalogues import article, catalogue, element, media, price
from tests.parcels import packed, picture
from tests.planning import Custom, plan


def webhook_of(pool, supplier):
    administrator = Actor("an administrator", "administrator", supplier.id)
    return managing.add_webhook(pool, administrator, "https://acme.invalid/", ChangeFilter())[0].id


def selection_of(pool, supplier):
    administrator = Actor("an administrator", "administrator", supplier.id)
    return saved.add_selection(pool, administrator, token_hex(), Selection()).id


def export_of(pool, supplier):
    with closing(Download(pool, Actor("an uploader", "uploader", supplier.id), Selection("csv"))) as download:
        return download.export.id


@pytest.fixture
def ids(pool, acme):
    """A published article with restricted values, and a staged provision that changes it."""
    prices = price("10") + price("7.77", "net_customer")
    red, blue = picture("red"), picture("blue")
    first = catalogue(article("A", element("SECRET_MARGIN", "hush") + media("a.png"), prices=prices))
    published = acme.publish(packed({"data.xml": first, "a.png": red}))
    second = catalogue(article("A", media("a.png"), text="Unreleased"), article("B", text="Unreleased"))
    staged = acme.submit(packed({"data.xml": second, "a.png": blue}))
    outbox.send_due(pool)
    reporter = tokens.actor_by_token(pool, tokens.add_token(pool, COMMAND_LINE, consumer="A reporter"))
    save_attribute(pool, COMMAND_LINE, "acme", Attribute("color", "text"))
    return {
        "attribute": "color",
        "published": published.id,
        "provision": staged.id,
        "fault": faults.report_fault(pool, reporter, acme.articles()["A"]["id"], "Wrong.").id,
        "picture": sha256(red).hexdigest(),
        "new_picture": sha256(blue).hexdigest(),
        "supplier": "acme",
        "custom": Custom(acme).save("number,text\nA,Tap\n", plan()).name,
        "version": 1,
        "webhook": webhook_of(pool, acme),
        "selection": selection_of(pool, acme),
        "export": export_of(pool, acme),
        "channel": "default",
        "consumer": consumers.add_consumer(pool, COMMAND_LINE, "A shop").id,
        "article": acme.articles()["A"]["id"],
        "product": acme.products()["P-A"]["id"],
        "mail": outbox.mailbox(pool, COMMAND_LINE)[0].id,
    }
