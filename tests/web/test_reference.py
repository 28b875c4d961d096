import io

from sqlalchemy import select

from datapool.accounts.models import AuditEvent
from datapool.reference import Reference, adding
from tests.catalogues import article, catalogue, features
from tests.reference_files import BLUE, COLOUR, DIMMABLE, POWER, RED, VOLTAGE, add, release, xsd


def lamp(colour, system="ETIM-10.0"):
    values = {COLOUR: colour, POWER: "60", DIMMABLE: "true", VOLTAGE: ["110", "230"]}
    return catalogue(article("A", features(values, system=system)))


def test_the_operator_adds_and_removes_files(operator, pool):
    large = xsd() + b" " * 200_000
    assert "Added BMEcat 2005." in operator.act("/reference", file=(io.BytesIO(large), "a.xsd"), release="")
    assert "Give its number" in operator.act("/reference", file=(io.BytesIO(release()), "a.zip"))
    assert "2 classes" in operator.act("/reference", file=(io.BytesIO(release()), "a.zip"), release="9")
    assert "2 classes" not in operator.act("/reference/remove", name="etim-9.0")
    assert operator.post("/reference/remove", name="etim-9.0").status_code == 404
    with pool.transaction() as session:
        actions = session.scalars(select(AuditEvent.action).filter_by(actor=operator.email)).all()
    assert (actions.count("added reference data"), actions.count("removed reference data")) == (2, 1)


def test_a_file_over_the_limit_is_refused(operator, monkeypatch):
    monkeypatch.setattr(adding, "MAX_FILE_BYTES", 1024)
    response = operator.post("/reference", file=(io.BytesIO(xsd()), "a.xsd"))
    assert response.status_code == 413
    assert "the most for reference data" in response.text


def test_nobody_else_may(reviewer, pool):
    add(pool.store, release())
    assert reviewer.get("/reference").status_code == 403
    assert reviewer.post("/reference", file=(io.BytesIO(xsd()), "a.xsd")).status_code == 403
    assert reviewer.post("/reference/remove", name="etim-10.0").status_code == 403
    assert [label.name for label in Reference(pool.store).labels] == ["etim-10.0"]


def test_pages_show_names_and_units_with_the_codes_beside_them(reviewer, acme, pool):
    add(pool.store, release())
    acme.publish(lamp(RED))
    text = reviewer.text(f"/products/{acme.products()['P-A']['id']}")
    assert "Lamp ETIM 10.0 · EC000001" in text
    assert f"Power {POWER} 60 W Colour {COLOUR} Red {RED} Dimmable {DIMMABLE} yes" in text
    assert "110 to 230 V" in text
    changes = reviewer.text(f"/provisions/{acme.submit(lamp(BLUE)).id}/changes")
    assert f"ETIM · Colour {COLOUR} Red ({RED}) Blue ({BLUE})" in changes


def test_another_release_lends_its_names_but_not_its_units(reviewer, acme, pool):
    add(pool.store, release())
    acme.publish(lamp(RED, "ETIM-7.0"))
    assert f"Power {POWER} 60 Dimmable" in reviewer.text(f"/products/{acme.products()['P-A']['id']}")
