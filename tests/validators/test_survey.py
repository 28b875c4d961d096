import msgspec

from datapool.formats.delivery import Piece
from datapool.validators import survey
from datapool.validators.across import NothingOutside, check_gtins, check_relations
from datapool.validators.survey import Facts, Survey


def test_checks_see_across_the_parts_of_a_survey(monkeypatch):
    monkeypatch.setattr(survey, "_PART_RECORDS", 2)
    facts = {
        "A": Facts("1", None, successors=("E",)),
        "B": Facts(None, "10.0", ("D",)),
        "C": Facts("2", None, related=("gone",)),
        "refused": None,
        "D": Facts("1", ""),
        "E": Facts(None, None, successors=("A",)),
        "P": Facts(None, None, related=("another product",), kind="product"),
    }
    pieces = [Piece(key, line, 0, 0, None) for line, key in enumerate(facts, 1)]
    whole = Survey()
    for some in (pieces[:3], [], pieces[3:]):
        whole.add(some, [facts[one.key] and msgspec.json.encode(facts[one.key]) for one in some])

    outside = NothingOutside()
    findings = [*check_gtins(whole, outside), *check_relations(whole, "article", set(facts), outside)]

    assert list(whole) == [(one, facts[one.key]) for one in pieces if one.key != "refused"]
    assert [(one.key, one.line, one.value) for one in findings] == [
        ("D", 5, "1"),
        ("C", 3, "gone"),
        ("A", 1, "E"),
        ("E", 6, "A"),
    ]
