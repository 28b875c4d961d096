from tests.channels.samples import Erp
from tests.cli.running import run
from tests.exports.exporting import records

SAMPLE = "Artikelnummer;Omschrijving;Doosprijs;Stukprijs\nA;Kraan;12,50;1,25\nB;Buis;30,00;3,10\n"


def test_a_channel_is_added_exported_imported_and_deleted(pool, acme, tmp_path):
    def channel(*arguments):
        done = run("channel", *arguments, "--supplier", "acme", folder=tmp_path, home=pool.settings.home)
        assert not done.returncode, done.stderr
        return done.stdout

    (tmp_path / "list.csv").write_text(SAMPLE)
    added = channel("add", "erp", "--sample", "list.csv", "--choose", "prices.net_list=Stukprijs")
    assert "Omschrijving text Short description" in " ".join(added.split())
    (tmp_path / "plan.toml").write_text(channel("export", "erp"))
    assert channel("import", "copy", "plan.toml") == "Added channel copy.\n"
    channel("delete", "erp", "--yes")
    assert channel("list") == "default\tstandard formats\t-\ncopy\tCSV\t1\n"
    Erp(acme, "copy").publish(SAMPLE)
    assert acme.articles()["A"]["prices"][0]["amount"] == "1.25"


def test_a_suppliers_text_does_not_steer_the_terminal(pool, acme, tmp_path):
    title = "\x1b]0Title"
    (tmp_path / "list.csv").write_text(SAMPLE.replace("Doosprijs", f"Doos{title}"))
    acme.publish(records({"kind": "article", "number": f"Doos{title}", "texts": {"en": {"short": "Box"}}}))

    for command in ("channel add erp --sample list.csv", "export --format bmecat"):
        done = run(*command.split(), "--supplier", "acme", folder=tmp_path, home=pool.settings.home)
        assert "Doos ]0Title" in done.stdout + done.stderr
        assert "\x1b" not in done.stdout + done.stderr
