import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from netsim import InputError
from netsim.scenario.document import MAX_DEPTH, dump, parse


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("1e-6", 1e-6),
        ("1E6", 1e6),
        ("1/16", 0.0625),
        ("-1 / 4", -0.25),
        (".5", 0.5),
        ("-.inf", -math.inf),
        ("1_000_000", 1_000_000),
        ("7", 7),
        ("True", True),
        ("~", None),
        ("", None),
        ("no", "no"),
        ("NA", "NA"),
        ("007", "007"),
        ("1_2", "1_2"),
        ("1/0", "1/0"),
        ("12:30", "12:30"),
        ("2020-03-01", "2020-03-01"),
        ("ward#3", "ward#3"),
        ("'1/16'", "1/16"),
        ("!!str 7", "7"),
        ("9" * 5000, "9" * 5000),
    ],
    ids=lambda value: str(value)[:12],
)
def test_scalars(typed, meant):
    value = parse(f"key: {typed}").value["key"]
    assert (value, type(value)) == (meant, type(meant))


def test_keys_are_text():
    assert parse("{1: a, 01: b, true: c}").value == {"1": "a", "01": "b", "true": "c"}


def test_a_place_has_its_own_line_or_its_holders():
    document = parse("# about\na:\n  b:\n    - x\n\n    - {c: 1}\n")
    places = [("a",), ("a", "b", 0), ("a", "b", 1, "c"), ("a", "b", "absent"), ("absent",)]
    assert [document.line(place) for place in places] == [2, 4, 6, 3, None]


def test_aliases_are_copies_and_merge():
    value = parse("a: &x {k: [1], m: 2}\nb: *x\nc: {m: 3, <<: *x}").value
    assert value["b"] == value["a"]
    assert value["b"]["k"] is not value["a"]["k"]
    assert value["c"] == {"k": [1], "m": 3}


LAUGHS = "a0: &a0 [x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 10)}]\n" for n in range(20)
)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("k: 5\nm: 1\nk: 7", 3, "twice, first on line 1"),
        ("a:\n\tb: 1", 2, "tab"),
        ("a: [1, 2\nb: 3\nc: 4", 1, "close the bracket"),
        ('a: 1\nb: "C:\\Users"', 2, "Windows path"),
        ("a: 1\nb: !!python/object/apply:os.getcwd []", 2, "tags"),
        ("a: 1\n---\nb: 2", 3, "second YAML document"),
        ("a: &a [*a]", 1, "refers to no finished"),
        ("a: {<<: 1}", 1, "mappings only"),
        ("a: {[1]: 2}", 1, "plain text"),
        ("a: 1\nb: \x01", 2, "U+0001"),
        ("a:\n\xa0\xa0b: 1", 2, "no-break space"),
        ("a:\xa01", 1, "no-break space"),
        ("```yaml\na: 1\n```", 1, "Markdown fence"),
        ("%YAML 1.3\n---\na: 1", 1, "version"),
        ("[" * 100_000, 1, f"more than {MAX_DEPTH} deep"),
        (f"a: &a {'[' * 20}{']' * 20}\nb: {'[' * 20}*a{']' * 20}", 2, "deep"),
        (LAUGHS, 6, "aliases"),
        (f"a: &a {'x' * 200_000}\nb: [{'*a, ' * 100}]", 2, "aliases"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals(text, line, words):
    with pytest.raises(InputError) as caught:
        parse(text)
    assert caught.value.line == line
    assert words in str(caught.value)


TEXT = st.text(max_size=8) | st.sampled_from(["1/2", "1e3", "null", "no", "007", "a: b", "TRUE"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | TEXT,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXT, inner, max_size=4),
)


@given(VALUES)
def test_dump_reads_back(value):
    assert repr(parse(dump({"key": value})).value) == repr({"key": value})


@given(st.text("ab1 \n\t:-[]{},&*!|>'\"%#?<\\", max_size=30))
def test_any_text_gives_a_value_or_a_line(text):
    try:
        line = parse(text).line(("a",)) or 1
    except InputError as error:
        line = error.line
    assert 1 <= line <= text.count("\n") + 1
