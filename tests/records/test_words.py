import pytest

from datapool.records.words import words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('Ball-valve_15 mm, 1/2"', ["ball", "valve", "15", "mm", "1", "2"]),
        ("Schlauchbrücke WEIẞ m²", ["schlauchbrucke", "weiss", "m2"]),
        ("Rør Łódź Œuvre", ["ror", "lodz", "oeuvre"]),
        ("Ω20 кран:*&|!'", ["ω20", "кран"]),
        ("x" * 5000, ["x" * 60]),
    ],
    ids=["punctuation", "accents", "strokes", "other scripts", "long"],
)
def test_words_are_letters_and_digits_without_case_or_accents(text, expected):
    assert words(text) == expected
