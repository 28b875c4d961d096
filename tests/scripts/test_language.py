from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datapool.scripts import FUNCTIONS, ScriptError, World, as_text, compile_script, identifier_of

WORLD = World(date(2027, 3, 1), lambda kind, number: None)
ROW = {
    "Artikel omschrijving": "Kogelkraan ½",
    "BTW-%": Decimal(21),
    "Prijs": Decimal("19.99"),
    "Größe": "10",
    "code": "0042",
    "class": "EC1",
    "2e prijs": None,
    "nothing": None,
    "doubtful": "1.234",
    "start": date(2027, 1, 31),
    "active": True,
    "texts.nl.short": "Kraan",
    "keywords": ["a", "b"],
    "Korting": Decimal(5),
    "Korting %": Decimal(10),
    "€": Decimal(1),
}


def run(text):
    script = compile_script(text, ROW, WORLD)
    return script([ROW[name] for name in script.inputs])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.1 + 0.2", Decimal("0.3")),
        ("round(prijs * (1 + btw / 100), 2)", Decimal("24.19")),
        ("round(2.5) - round(-2.5) + round(1.005,2)", Decimal("7.01")),
        ("round_up(1.01, 1) + round_down(1.99)", Decimal("2.1")),
        ("7 // 2 + 7 % 2 + 2 ** -1", Decimal("4.5")),
        ("größe * 2", Decimal(20)),
        ('number(doubtful, ",") + number(doubtful, ".") + number("1.000,5")', Decimal("2235.734")),
        ('fixed(prijs, 1, ",")', "20,0"),
        ("max(9, grosse, nothing) + min([3, 2]) + sum(1, nothing, 2)", Decimal(15)),
        ('"A-" + btw + "-" + nothing', "A-21-"),
        ("code & btw", "004221"),
        ("code + class_ + nothing", "0042EC1"),
        ("UPPER(left(Artikel_Omschrijving, 5))", "KOGEL"),
        ("right(code, 2) & mid(code, 2, 2) & right(code, 0) & right(code, 9)", "42040042"),
        ('pad(digits("a-4.2"), 4)', "0042"),
        ('before("a-b-c", "-") & after("a-b-c", "-") & replace("aXa", "a", "")', "ab-cX"),
        ('split("a; b;", ";")', ["a", "b", None]),
        ('part(split("a/b", "/"), -1) & part(keywords, 3)', "b"),
        ('join(" - ", code, nothing, keywords)', "0042 - a - b"),
        ("start + 1", date(2027, 2, 1)),
        ("add_months(start, 1)", date(2027, 2, 28)),
        ("today() - start", Decimal(29)),
        ('format_date(date("03/04/2027", "dd/mm/yyyy"), "YY%MM")', "27%04"),
        ('"dear"\n if prijs > 10\n else "cheap"', "dear"),
        ('column("Korting %") - Korting + column("€")', Decimal(6)),
        ("{texts.nl.short} - {prijs * 2}", "Kraan - 39.98"),
        ("{Artikel omschrijving} {{{BTW-%}}}", "Kogelkraan ½ {21}"),
        ('Men\'s {code}, 3" isn\'t {upper("}")}', "Men's 0042, 3\" isn't }"),
        ('"{code}"', "{code}"),
        ("{nothing} - {_2e_prijs}", None),
        ("nothing * 2", None),
        ("prijs + nothing", None),
        ("round(nothing, 2)", None),
        ("pad(nothing, 4)", None),
        ('trim(" ")', None),
        ("first_filled(nothing, 0, 1)", Decimal(0)),
    ],
)
def test_a_script_gives(text, expected):
    result = run(text)
    assert (result, type(result)) == (expected, type(expected))


@pytest.mark.parametrize(
    "text",
    [
        'btw == "21" and code == 42 and code != "42" and class_ != 1',
        'grosse > 9 and grosse > "9" and "a" < "b"',
        'nothing == "" and nothing == empty and nothing != 0 and is_empty(nothing) and not is_empty(0)',
        "not nothing < 5 and not nothing >= 5",
        '"2027-01-01" < start <= "31.01.2027"',
        'btw in ("9", "21") and "a" in keywords and "kraan" in artikel_omschrijving and nothing not in code',
        "active == true and active == 1",
        'starts_with(code, "00") and not ends_with(code, nothing)',
    ],
)
def test_comparisons_hold(text):
    assert run(text) is True


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "is empty"),
        ("prijs * * 2", "at character 9"),
        ("{code} and {prijs *}", "at character 20"),
        ("round(prijs", "bracket has no partner"),
        ("{code", "brace has no partner"),
        ("code = 1", "compare with =="),
        ("prijs * 1,21", "decimals with a point"),
        ("round(prijs * 1,5)", "write 1.5, or put a space"),
        ("upper({code})", "inside the braces"),
        ('f"{code}"', "without the f"),
        ("code # 2", "needs quotes"),
        ("prys", "the nearest is prijs"),
        ('column("Prys")', "the nearest is prijs"),
        ("korting", 'choose between column("Korting") and column("Korting %")'),
        ("rond(prijs)", "the nearest is round"),
        ("left(code)", "left(text, count)"),
        ("today", "today()"),
        ('look_up(code, "brnd")', "the nearest is brand"),
        ("look_up(code, code)", 'look_up(number, "field")'),
        ("code.upper()", "upper(text)"),
        ("code.__class__", "is unknown"),
        ("(code).real", "do not have"),
        ("open(code)", "is no function"),
        ("[one for one in code]", "do not have"),
        ("lambda: 1", "do not have"),
        ('"\\0"', "do not have"),
        ("1e999999999", "is not a number"),
        ("1+" * 1500 + "1", "longer than 2000"),
        ("-" * 1500 + "1", "nested deeper"),
        ("1+" * 900 + "1", "nested deeper"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_script_is_refused_before_it_runs(text, said):
    with pytest.raises(ScriptError) as refusal:
        compile_script(text, ROW, WORLD)
    assert said in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("doubtful * 2", "decimals or thousands"),
        ('number("1,23,4", ".")', "is not a number"),
        ("grosse + 1", "mixes text"),
        ("class_ > 1", '"EC1" is not a number'),
        ("class_ * 1000000000", "is not a number"),
        ('active == "J"', "neither true nor false"),
        ('start > "03/04/2027"', "is not a date"),
        ("start > 2027", "is not a date"),
        ('keywords == "a"', "a list cannot be compared"),
        ("prijs / 0", "divided by zero"),
        ("9 ** 9 ** 9", "exponent"),
        ("99 ** 99", "within 28 digits"),
        ("0 ** -1", "within 28 digits"),
        ("start + 99999999999", "outside the calendar"),
        ("pad(code, 1000000000)", "longer than 100000"),
        ('replace(pad(1, 9999), "0", pad(1, 9999))', "longer than 100000"),
        ('split(pad(1, 9999), "0")', "more than 1000 items"),
        ("upper(" * 20 + "pad(1, 99999)" + ")" * 20, "more than 1000000 characters"),
    ],
    ids=lambda text: text[:30],
)
def test_a_doubtful_or_boundless_result_is_an_error(text, said):
    with pytest.raises(ScriptError) as refusal:
        run(text)
    assert said in str(refusal.value)


def test_a_script_knows_what_it_reads():
    script = compile_script("prijs if active else btw * prijs", ROW, WORLD)
    assert (script.inputs, script.is_pure) == (("Prijs", "active", "BTW-%"), True)
    assert not compile_script("{today()}", ROW, WORLD).is_pure
    assert not compile_script('look_up(code, "stock")', ROW, WORLD).is_pure


def test_each_name_is_read_by_the_spelling_that_is_shown():
    assert [identifier_of(name) for name in ("Artikel omschrijving", "BTW-%", "texts.nl.short")] == [
        "artikel_omschrijving",
        "btw",
        "texts.nl.short",
    ]
    for name in ROW:
        assert compile_script(identifier_of(name, ROW), ROW, WORLD).inputs == (name,)


def test_the_manual_has_every_function():
    manual = (Path(__file__).parents[2] / "docs" / "scripts.md").read_text()
    assert [one.usage for one in FUNCTIONS.values() if f"| `{one.usage}` | {one.help} |" not in manual] == []


ATOMS = st.sampled_from([*(identifier_of(name, ROW) for name in ROW), "0", "-1", "1e27", '""', '"DD DD"'])
SIGNS = st.sampled_from(["+", "-", "*", "/", "//", "%", "**", "&", "==", "<", "in", "or"])
SCRIPTS = st.recursive(
    ATOMS,
    lambda inner: (
        st.builds("({} {} {})".format, inner, SIGNS, inner)
        | st.builds(
            "{}({})".format, st.sampled_from(list(FUNCTIONS)), st.lists(inner, max_size=3).map(", ".join)
        )
    ),
    max_leaves=4,
)


@settings(max_examples=300)
@given(SCRIPTS)
def test_any_script_gives_a_value_or_a_clause(text):
    try:
        assert len(as_text(run(text))) < 200
    except ScriptError as error:
        assert not str(error).endswith(".")
