import pickle
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netsim import Message
from netsim.engine.payload import Freezer, sizes_of


class Box(Message):
    content: Any


class Point(NamedTuple):
    x: Any
    y: Any


atoms = st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.floats(allow_nan=False)
plain = st.recursive(
    atoms | st.text() | st.binary(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(st.text(max_size=2), inner, max_size=3)
        | st.builds(Box, inner)
        | st.builds(Point, inner, inner)
    ),
)


def mutable_parts(value):
    if isinstance(value, Box):
        return mutable_parts(value.content)
    if not isinstance(value, list | tuple | dict):
        return []
    items = value.values() if isinstance(value, dict) else value
    own = [] if isinstance(value, tuple) else [id(value)]
    return own + [part for item in items for part in mutable_parts(item)]


@given(plain)
def test_a_snapshot_is_equal_keeps_its_types_and_shares_nothing_mutable(payload):
    freezer = Freezer()
    snapshot = freezer.snapshot(payload)
    assert repr(snapshot) == repr(payload) == repr(pickle.loads(pickle.dumps(snapshot)))
    assert not set(mutable_parts(snapshot)) & set(mutable_parts(payload))
    assert freezer.saw_mutable == bool(mutable_parts(payload))


@given(plain)
def test_a_huge_integer_does_not_change_the_size_of_other_payloads(payload):
    assert sizes_of([payload, 2**100]) == [len(msgspec.msgpack.encode(payload)), 2 + 13]


@pytest.mark.parametrize(
    ("payload", "size"),
    [
        (None, 1),
        (127, 1),
        (128, 2),
        (0.5, 9),
        (np.float32(0.5), 9),
        (np.int64(300), 3),
        ("é", 3),
        ((1.0, 2.0), 19),
        ({"a": 1}, 4),
        (Box(1), 2),
        (np.zeros(3), 24 + 9),
        (np.zeros((100, 100), np.int8)[::2], 5000 + 11),
    ],
)
def test_sizes_follow_the_messagepack_specification(payload, size):
    assert sizes_of([Freezer().snapshot(payload)]) == [size]


def test_immutable_payloads_pass_by_reference_and_arrays_are_copied_once():
    payload = (1, ("a", b"b"), Box(2.0))
    assert Freezer().snapshot(payload) is payload
    array = Freezer().snapshot(np.arange(6).reshape(2, 3).T)
    assert array.tolist() == [[0, 3], [1, 4], [2, 5]]
    assert Freezer().snapshot(array) is array
