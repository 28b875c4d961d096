import pytest
from click.testing import CliRunner

from datapool.cli import main
from datapool.errors import UnreadableFile
from datapool.reference import Reference, adding
from datapool.storage import FolderStore
from tests.catalogues import catalogue
from tests.reference_files import COLOUR, LAMP, PIPE, POWER, RED, add, release, xsd


@pytest.fixture
def store(tmp_path):
    return FolderStore(tmp_path)


def test_a_release_gives_names_units_and_counts(store):
    add(store, release())
    model = Reference(store).etim("10.0")
    assert (model.class_name(LAMP), model.class_name(PIPE), model.class_name("EC9")) == (
        "Lamp",
        '10"-pipe',
        None,
    )
    assert (model.feature_count(LAMP), model.feature_count("EC9")) == (4, None)
    assert (model.feature_name(COLOUR), model.value_name(RED)) == ("Colour", "Red")
    assert (model.unit(LAMP, POWER), model.unit(LAMP, COLOUR)) == ("W", None)
    assert Reference(store).etim("10.0") is model
    assert Reference(store).etim("9.0") is Reference(store).etim(None) is None


@pytest.mark.parametrize(
    ("name", "given", "number"),
    [
        ("ETIM-10.0-ALL-SECTORS-CSV-METRIC-EI-2024-12-05.zip", None, "10.0"),
        ("etim_9 (1).zip", None, "9.0"),
        ("ETIM-DYNAMIC.zip", None, "DYNAMIC"),
        ("download", " 8 ", "8.0"),
        ("ETIM-10.0.zip", "ETIM 9.0", "9.0"),
    ],
)
def test_the_release_is_told_by_its_name_or_by_the_operator(store, name, given, number):
    assert add(store, release(), name, given).version == number


def test_a_run_keeps_the_set_that_it_began_with(store):
    add(store, release("Lamp"))
    add(store, release("Old lamp"), number="9")
    before = Reference(store)
    add(store, release("Lamp"), "ETIM-10.0 again.zip")
    assert Reference(store).digest == before.digest
    add(store, release("Luminaire"))
    after = Reference(store)
    adding.remove(store, "etim-9.0")
    assert [before.etim(one).class_name(LAMP) for one in before.etim_releases] == ["Old lamp", "Lamp"]
    assert after.etim("10.0").class_name(LAMP) == "Luminaire"
    assert len({before.digest, after.digest, Reference(store).digest}) == 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is an ETIM release"),
        (b'{"$schema": ""}', "not the JSON Schema of ETIM xChange"),
        (catalogue().encode(), "XML, but no XSD"),
        (xsd()[:300], "XML breaks on line"),
        (xsd("urn:invoices"), "not one of BMEcat"),
        (xsd(first='<xs:include schemaLocation="other.xsd"/>'), "needs other files"),
        (xsd(first='<xs:element name="A" type="nowhere"/>'), "XSD is faulty"),
        (release(), "Give its number"),
        (release()[:500], "damaged"),
        (release(ETIMUNIT=None), "lacks ETIMUNIT.csv"),
        (release(ETIMUNIT=[]), "refer to 'EU1'"),
        (release(ETIMVALUE=[(RED,)]), "ETIMVALUE.csv .* on line 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_anything_else_is_refused_with_its_cause(store, content, cause):
    with pytest.raises(UnreadableFile, match=f"ETIM-2024-12-05 was not added.*{cause}"):
        add(store, content, "ETIM-2024-12-05")
    assert Reference(store).labels == []


def test_the_commands_need_no_database_and_go_on_after_a_refusal(tmp_path):
    for name, content in {"notes.txt": b"hello", "model.zip": release(), "any.xsd": xsd()}.items():
        (tmp_path / name).write_bytes(content)

    def run(*arguments):
        return CliRunner().invoke(
            main, ["reference", *arguments], env={"DATAPOOL_HOME": str(tmp_path / "home")}
        )

    files = [str(tmp_path / name) for name in ("notes.txt", "model.zip", "any.xsd")]
    added = run("add", *files, "--release", "10")
    assert added.exit_code == 1
    assert "notes.txt was not added" in added.stderr
    assert "Added ETIM 10.0: 2 classes" in added.stdout
    assert run("remove", "etim-10.0").exit_code == 0
    assert [line.split()[0] for line in run("list").stdout.splitlines()] == ["bmecat-2005-new-catalog"]
    assert [path.name for path in (tmp_path / "home").iterdir()] == ["reference"]
