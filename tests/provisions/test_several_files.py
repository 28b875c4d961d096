import gzip
import io

import pytest
from python_calamine import CalamineWorkbook

from datapool.provisions.dry_run import check_file
from datapool.reference import Reference
from datapool.reports.workbook import write_findings
from datapool.validators.framework import Rules
from tests.catalogues import article, catalogue, gln, media, new_prices, price, price_update, update
from tests.parcels import packed, parameters
from tests.support import counts

A, B, C = map(article, "ABC")
FAULTY = packed({"a.xml": catalogue(A), "more/b.xml": catalogue(B, article("C", gtin="4000000000001"))})


def test_what_is_in_none_of_the_files_is_missing(acme):
    acme.publish(catalogue(A, B, C))
    provision = acme.publish(packed({"a.xml": catalogue(A), "b.xml": catalogue(B)}))
    assert counts(provision, "article") == {"unchanged": 2, "removed": 1}
    assert provision.summary.skipped == 2


@pytest.mark.parametrize("name", ["a.xml", "b.xml"])
def test_a_record_is_read_again_when_its_files_header_changes(acme, name):
    files = {"a.xml": catalogue(A), "b.xml": catalogue(B)}
    acme.publish(packed(files))
    provision = acme.submit(packed(files | {name: files[name].replace("EUR", "GBP")}))
    assert counts(provision, "article") == {"changed": 1, "unchanged": 1}


def test_the_first_file_describes_a_shared_product(acme):
    first, second = article("A", part="P", text="First"), article("B", part="P", text="Second")
    acme.publish(packed({"2.xml": catalogue(second), "1.xml": catalogue(C, first)}))
    assert acme.products()["P"]["texts"]["en"]["short"] == "First"


def test_a_number_in_two_files_is_a_duplicate(acme):
    [finding] = acme.findings(acme.submit(packed({"a.xml": catalogue(B, A), "b.xml": catalogue(A)})))
    assert (finding.check, finding.place) == ("duplicate-number", "b.xml, line 5")
    assert str(finding.message) == "The number is also in a.xml, on line 6."


def test_a_finding_names_its_file_everywhere(acme, pool, tmp_path):
    acme.publish(catalogue(article("C", gtin="4000000000001")))
    provision = acme.submit(FAULTY)
    assert provision.summary.skipped == 1
    assert [one.place for one in acme.findings(provision)] == ["more/b.xml, line 6"]

    write_findings(pool, provision, file := io.BytesIO())
    file.seek(0)
    row = dict(
        zip(
            *CalamineWorkbook.from_filelike(file).get_sheet_by_index(0, load_merged_cells=False).to_python(),
            strict=True,
        )
    )
    assert (row["File"], row["Line"]) == ("more/b.xml", 6)

    (path := tmp_path / "upload").write_bytes(FAULTY)
    result = check_file(path, pool.settings, Rules(Reference(pool.store)), None)
    assert result.findings["gtin-check-digit"][0].place == "more/b.xml, line 6"


@pytest.mark.parametrize(
    ("other", "type", "words"),
    [
        (update(B), None, "a.xml is a complete catalogue, and b.xml is a mutation"),
        (price_update(new_prices("A", price("11"))), None, "Send the catalogue first"),
        (price_update(new_prices("A", price("11"))), "complete", "a.xml and b.xml hold different kinds"),
        (catalogue(B, gln=gln(2)), None, f"a.xml names the supplier with GLN {gln(1)}, and b.xml with"),
        (catalogue(B)[:-20], None, "b.xml: "),
        (catalogue(B.replace("<ORDER_UNIT>", "<ORDER>")), None, "b.xml: "),
        (catalogue(), None, "b.xml: The catalogue holds no products"),
    ],
    ids=range(7),
)
def test_files_that_do_not_go_together_are_named(acme, other, type, words):
    provision = acme.submit(packed({"a.xml": catalogue(A, gln=gln(1)), "b.xml": other}), type)
    assert provision.state == "failed"
    assert words in provision.reason


@pytest.mark.parametrize(
    "beside", [{}, {"parameters.xml": parameters(SkipLoadAttachments="true")}], ids=["", "skip"]
)
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("b.json", '{"error":"export timed out"}'),
        ("b.json", bytes(100)),
        ("b.json", ""),
        ("more/b.xml", catalogue(B)[:20]),
        ("more/b.xml.gz", gzip.compress(catalogue(B).encode())),
        ("more/b.zip", bytes(100)),
        ("b.zip", ""),
    ],
    ids=range(7),
)
def test_a_broken_second_file_is_no_attachment(acme, name, content, beside):
    provision = acme.submit(packed({"a.xml": catalogue(A), name: content, **beside}))
    assert provision.state == "failed"
    assert f"({name})" in provision.reason


@pytest.mark.parametrize("skip", ["true", "false"])
def test_schemas_and_the_documents_of_any_record_may_come_along(acme, skip):
    members = {
        "a.xml": catalogue(article("A", media("a.json")), article("B", media("b.zip"), text=None)),
        "schema.json": '{"$schema": "https://json-schema.org/draft/2020-12/schema"}',
        "documents/a.json": "{}",
        "documents/b.zip": FAULTY,
        "parameters.xml": parameters(SkipLoadAttachments=skip),
    }
    assert acme.submit(packed(members)).state == "staged"
