import json
import re
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple

import networkx as nx
import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netsim import Message, Term
from netsim.engine.payload import sizes_of
from netsim.log.payloads import Renderer
from netsim.sites import Site


class Vote(Message):
    choice: Any
    weight: float = 1.0


class Pin(Message):
    secret: ClassVar[bool] = True
    digits: Any


class Point(NamedTuple):
    x: int
    y: int


def refuse(constant):
    raise AssertionError(f"{constant} is not JSON")


def logged(run):
    texts = run.log.messages()["payload"].to_pylist()
    return [text and json.loads(text, parse_constant=refuse) for text in texts]


NAN, INF = float("nan"), float("inf")
READABLE = [
    (None, None),
    (True, True),
    (2**70, 2**70),
    (2**20_000, hex(2**20_000)),
    (1e-7, 1e-7),
    (NAN, "nan"),
    (np.float64(-INF), "-inf"),
    (np.float32(0.5), 0.5),
    (np.int8(3), 3),
    (1 + 2j, "(1+2j)"),
    ('Ana "María"\n', 'Ana "María"\n'),
    ("\ud800", "\\ud800"),
    (b"\x00\xff", "0x00ff"),
    ((1, INF), [1, "inf"]),
    (Point(1, 2), {"x": 1, "y": 2}),
    ({1: "a", (2, 3): "b"}, {"1": "a", "[2,3]": "b"}),
    ({1: "a", "1": "b"}, [[1, "a"], ["1", "b"]]),
    (Vote("yes"), {"choice": "yes", "weight": 1.0}),
    (Vote([Vote(1, NAN)]), {"choice": [{"choice": 1, "weight": "nan"}], "weight": 1.0}),
    (np.array([[1.0, NAN]]), [[1.0, "nan"]]),
    (np.array(2.5), 2.5),
    (np.array(["a", "b"]), ["a", "b"]),
    (np.array(["2024-05-01"], "datetime64[D]"), ["2024-05-01"]),
    (Term(0.25), {"value": 0.25}),
    (Term(3), {"value": 3}),
    (Term(np.array([NAN, -INF, 1e-7])), {"value": ["nan", "-inf", 1e-7]}),
    (Term(np.array([])), {"value": []}),
]


def test_payloads_are_readable(sending):
    payloads, expected = zip(*READABLE, strict=True)
    assert logged(sending(payloads)) == list(expected)


ATOMS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
FLAT = st.sampled_from(
    [ATOMS.map(Vote), st.tuples(ATOMS, ATOMS), st.lists(ATOMS), st.integers(), st.binary()]
)


@given(FLAT.flatmap(lambda kind: st.lists(kind, min_size=1, max_size=4)))
def test_a_payload_reads_the_same_alone_as_among_others(payloads):
    renderer = Renderer()
    together = renderer.flat_texts(type(payloads[0]), payloads, max(sizes_of(payloads)))
    assert together in (None, list(map(renderer.text, payloads)))


def test_large_payloads_are_summarised_unless_asked_for(sending):
    array = np.arange(200.0).reshape(100, 2)
    payloads = [array, array + (array == 150), list(range(2000)), "x" * 2000, bytes(100)]
    first, second, *others = logged(sending(payloads))
    assert first.pop("digest") != second.pop("digest")
    shown = {"summary": "float64 array", "size": [100, 2], "first": [0, 1, 2, 3]}
    assert first == second == shown | {"min": 0, "max": 199}
    sizes = [(summary["summary"], summary["size"]) for summary in others]
    assert sizes == [("list", 2000), ("text", 2000), ("bytes", 100)]
    full = logged(sending(payloads, {"payloads": "full"}))
    assert full[::2] == [array.tolist(), list(range(2000)), "0x" + "00" * 100]
    assert logged(sending([*payloads, 1.5], {"payloads": "none"})) == [None] * 6


def digests(run):
    return re.findall(r'"secret":"(\w+)"', "".join(run.log.messages()["payload"].to_pylist()))


@pytest.mark.parametrize("detail", ["summary", "full"])
def test_secrets_are_kept_out_wherever_they_are_nested(sending, detail):
    pin = Pin("hunter2")
    run = sending([pin, (1, pin), Vote(pin), {pin: [pin]}, Term(pin)], {"payloads": detail})
    assert "hunter2" not in str(pq.read_table(run.log.path).to_pylist())
    assert len(set(digests(run))) == 5
    assert logged(sending([pin], {"secrets": True})) == [{"digits": "hunter2"}]


def test_a_secret_cannot_be_guessed_without_the_inputs(sending):
    def attempt(digits, private):
        graph = nx.path_graph(2)
        graph.nodes[0]["private"] = private
        run = sending([Pin(digits)], graph=graph)
        return digests(run)[0], run.log.coverage.fingerprints[-1][1]

    real = attempt(7, np.array([0.31, 0.77]))
    assert attempt(7, np.array([0.31, 0.77])) == real
    assert set(real).isdisjoint(attempt(8, np.array([0.31, 0.77])))
    assert set(real).isdisjoint(attempt(7, np.array([0.31, 0.78])))


@pytest.mark.parametrize(
    "make",
    [
        lambda n: 2**127 - n,
        lambda n: {(1, 2): n, "a": "\ud800"},
        lambda n: {n, "a"},
        lambda n: complex(1, n),
        lambda n: Fraction(1, n),
        lambda n: Site("lab", {"x": [1.5, n]}),
    ],
)
def test_the_key_follows_any_kind_of_input(sending, make):
    def key(number):
        graph = nx.path_graph(2)
        graph.nodes[0]["private"] = make(number)
        return sending([], graph=graph).log.coverage.key

    assert key(1) == key(1) != key(2)
