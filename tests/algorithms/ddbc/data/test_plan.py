import pytest

from algorithms.ddbc.data.plan import make_plan
from algorithms.ddbc.params import Params
from netsim import InputError

HEADERS = {
    "north": ["Patient ID", "day", "x"],
    "lab": ["patient_id", "day", "ward", "y"],
    "south": ["X", "day", "patientId"],
    "wards": ["ward", "day", "z"],
}


def test_equal_columns_stack_and_shared_ones_link():
    plan = make_plan(HEADERS, Params())
    assert [stack.sites for stack in plan.stacks] == [("north", "south"), ("lab",), ("wards",)]
    assert plan.stacks[1].links == (("Patient ID",), ("day",), ("ward",))
    assert plan.offered == (("x",), ("y",), ("z",))


def test_a_key_can_be_a_coordinate_and_counts_once():
    assert make_plan(HEADERS, Params(coordinates=["day", "z"])).offered == (("day",), (), ("z",))


def test_a_shared_column_that_is_no_key_is_left_out():
    plan = make_plan(HEADERS, Params(keys=["patient id", "ward"]))
    assert plan.offered == (("x",), ("y",), ("z",))


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"keys": ["patient"]}, "Did you mean Patient ID"),
        ({"keys": ["ward"]}, r"no key leads from north \+ south \(Patient ID, day, x\) to lab"),
        ({"keys": ["patient id", "ward"], "coordinates": "day"}, "coordinate day is at north"),
    ],
)
def test_refusals_name_the_columns(params, message):
    with pytest.raises(InputError, match=message):
        make_plan(HEADERS, Params(**params))


@pytest.mark.parametrize("exchange", ["broker", "mobile"])
def test_no_keys_means_every_pair(ddbc, exchange):
    run = ddbc({"a": {"x": [1, 5]}, "b": {"y": [1, 4, 9]}}, keys=[], exchange=exchange)
    assert run.measures["joined_rows"] == 6
