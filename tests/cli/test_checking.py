"""`check` as a supplier's build script runs it, and the commands that go with checks."""

import json
import os

import pytest

from tests.catalogues import article, catalogue, price, update
from tests.cli.running import run
from tests.parcels import parcel


@pytest.fixture
def check(tmp_path):
    def checked(content, *options, **settings):
        (tmp_path / "upload").write_bytes(content.encode() if isinstance(content, str) else content)
        done = run("check", "upload", *options, folder=tmp_path, home=tmp_path / "home", **settings)
        assert [path.name for path in tmp_path.iterdir()] == ["upload"]
        return done

    return checked


@pytest.mark.parametrize(
    ("content", "options", "code", "findings"),
    [
        (catalogue(article("A", unit="PCE")), ["--strict"], 0, {"code-replaced": 1}),
        (catalogue(article("A", prices=price("0"))), [], 0, {"zero-price": 1}),
        (parcel(catalogue(article("A")), Colour="red"), ["--strict"], 5, {"unknown-parameter": 1}),
        (catalogue(article("A", unit="crate")), [], 4, {"unknown-value": 1}),
        (catalogue(article("A", text=None, unit="crate")), [], 3, {"missing-text": 1, "unknown-value": 1}),
        (catalogue(article("A"))[:-20], [], 1, {"unreadable-file": 1}),
    ],
    ids=range(6),
)
def test_exit_codes_and_json(check, content, options, code, findings):
    done = check(content, "--json", *options)

    assert (done.returncode, json.loads(done.stdout)["findings"], done.stderr) == (code, findings, "")


@pytest.mark.parametrize(("choice", "code", "refused"), [("last", 0, 0), ("refuse", 3, 1), ("both", 4, 1)])
def test_an_answer_in_parameters_xml_is_heeded(check, choice, code, refused):
    twice = catalogue(article("A"), article("A", text="Another"))
    answer = f'<Check Code="conflicting-duplicates" SolutionId="{choice}"/>'
    done = check(parcel(twice, InteractiveChecks=answer), "--json")

    assert (done.returncode, json.loads(done.stdout)["refused"]) == (code, refused)


def test_a_person_is_told_where_and_what_to_do(check):
    said = check(catalogue(article("A"), article("B", prices=price("-1")))).stdout

    assert "B, line 6, prices.amount" in said and "What to do" in said and "2 records" in said


def test_a_log_in_ascii_does_not_change_the_exit_code(check):
    done = check(catalogue(article("A", unit="Stück")), installed=True, PYTHONIOENCODING="ascii")

    assert done.returncode == 0 and "St\\xfcck is read as C62" in done.stdout


@pytest.mark.parametrize("name", ["absent.xml", "pipe"])
def test_what_is_no_file_is_a_mistake_in_the_command(tmp_path, name):
    os.mkfifo(tmp_path / "pipe")

    assert run("check", name, folder=tmp_path, home=tmp_path / "home").returncode == 2


def test_answer(acme, pool, tmp_path):
    def answer(*arguments):
        return run("answer", provision.id, *arguments, folder=tmp_path, home=pool.settings.home)

    provision = acme.submit(catalogue(article("A", unit="crate")))

    assert "keep, map" in answer("unknown-value", "guess").stderr
    done = answer("unknown-value", "map", "--map", "crate=CR", "--remember", "--json")
    assert json.loads(done.stdout)["state"] == "staged"
    acme.approve(provision)
    assert acme.articles()["A"]["ordering"]["unit"] == "CR"
    assert acme.submit(update(article("B", unit="crate"))).state == "staged"


def test_severity(acme, pool, tmp_path):
    def severity(code):
        return run("severity", code, "error", folder=tmp_path, home=pool.settings.home)

    assert "can only be question" in severity("price-jump").stderr
    assert severity("zero-price").returncode == 0
    assert acme.submit(catalogue(article("A", prices=price("0")))).summary.refused == 1
