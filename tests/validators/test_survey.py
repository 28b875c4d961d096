import msgspec

from datapool.formats.delivery import Piece
from datapool.validators import survey
from datapool.validators.across import NothingOutside, check_across
from datapool.validators.survey import Facts, Survey


def test_checks_see_across_the_parts_of_a_survey(monkeypatch):
    monkeypatch.setattr(survey, "_PART_RECORDS", 2)
    facts = {
        "A": Facts("1", (), ("E",), None),
        "B": Facts(None, ("D",), (), "10.0"),
        "C": Facts("2", ("gone",), (), None),
        "D": Facts("1", (), (), ""),
        "E": Facts(None, (), ("A",), None),
    }
    pieces = [Piece(key, line, 0, 0, None) for line, key in enumerate(facts, 1)]
    whole = Survey()
    for some in (pieces[:3], [], pieces[3:]):
        whole.add(some, [msgspec.json.encode(facts[one.key]) for one in some])

    findings = check_across(whole, set(facts), NothingOutside())

    assert list(whole) == list(zip(pieces, facts.values(), strict=True))
    assert [(one.key, one.line, one.value) for one in findings] == [
        ("D", 4, "1"),
        ("C", 3, "gone"),
        ("A", 1, "E"),
        ("E", 5, "A"),
    ]
