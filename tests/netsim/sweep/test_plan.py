import json
import shutil
from pathlib import Path

import msgspec
import pytest

from netsim import InputError
from netsim.sweep.plan import Plan

CASES = """
  vary:
    kind:
      cases:
        plain:
        loud:
          protocol.mode: loud
          vary: {protocol.x: [1, 2]}
    reliable: [false, true]
"""


def values(plan):
    return [tuple(setting.values.values()) for setting in plan.manifest.settings]


def digests(*arguments, **keys):
    return [setting.digest for setting in Plan(*arguments, **keys).manifest.settings]


def test_cases_link_keys_have_their_own_axes_and_cross_with_others(scenario):
    plan = Plan(scenario(CASES))
    assert values(plan) == [
        ("plain", False),
        ("plain", True),
        *(("loud", "loud", x, reliable) for x in (1, 2) for reliable in (False, True)),
    ]
    assert plan.manifest.axes == ["kind", "protocol.x", "reliable"]
    last = plan.task(plan.manifest.slot(6)).scenario()
    assert (last.params.mode, last.params.x, last.settings.reliable) == ("loud", 2, True)


def test_axes_from_outside_add_replace_pick_cases_and_fix(scenario):
    path = scenario(CASES)
    plan = Plan(
        path, vary={"kind": ["plain"], "max_rounds": range(7, 9)}, overrides={"reliable": True}
    )
    assert values(plan) == [("plain", 7), ("plain", 8)]
    assert plan.task(plan.manifest.slot(1)).scenario().settings.reliable
    fixed = Plan(path, overrides={"reliable": True, "protocol.x": 7})
    assert values(fixed) == [("plain",), ("loud", "loud")]


def test_the_protocol_itself_can_vary_and_is_set_before_its_keys(scenario):
    plan = Plan(scenario("{vary: {protocol.rounds: [3], protocol: [average, {name: push_sum}]}}"))
    made = [plan.task(slot).scenario() for slot in plan.manifest.slots()]
    assert [(s.protocol_name, s.params.rounds) for s in made] == [("average", 3), ("push_sum", 3)]
    assert values(plan)[1] == (3, "{name: push_sum}")


def test_seeds_start_with_the_scenarios_and_other_sweeps_share_none(scenario):
    path = scenario("{repetitions: 50}")
    seeds, next_door = Plan(path).manifest.seeds, Plan(path, seed=6).manifest.seeds
    assert seeds[0] == 5
    assert len({*seeds, *next_door}) == 100
    assert Plan(path, repetitions=3).manifest.seeds == seeds[:3]
    assert Plan(scenario("{vary: {seed: [9, 4]}}")).manifest.seeds == [9, 4]


@pytest.mark.parametrize(
    ("sweep", "line", "words"),
    [
        ("\n  vary:\n    protocol.x:\n      - 1\n      - one", 8, "should be a number"),
        ("\n  vary:\n    protocol.mod: [a]", 6, "Did you mean `mode`"),
        ("\n  vary:\n    faults.loss: {from: 0, to: 2}", 6, "setting faults.loss = 2"),
        ("\n  vary:\n    protocol.x: 3", 6, "give a list"),
        ("\n  vary:\n    protocol.x: []", 6, "empty"),
        ("\n  vary:\n    protocol.x: [1, 1]", 6, "twice"),
        ("\n  vary:\n    protocol: {x: [1]}", 6, "with dots"),
        ("\n  vary:\n    protocol.x: {from: 3, to: 1}", 6, "never gets"),
        ("\n  vary:\n    protocol.x: {from: 0, to: 1, step: 0}", 6, "never gets"),
        ("\n  vary:\n    protocol.x: {from: 0, to: 1, step: 1e-12}", 6, "limit"),
        ("\n  vary:\n    protocol.x: {from: 0, to: 1, stepp: 1}", 6, "Did you mean `step`"),
        ("\n  vary:\n    protocol.x: [1]\n    k: {cases: {a: {protocol.x: 2}}}", 7, "two axes"),
        ("\n  vary:\n    k: {cases: {a: {seed: 2}}}", 6, "same in every setting"),
        ("\n  vary:\n    rounds: {cases: {a: {}}}", 6, "its own column"),
        ("\n  vary:\n    seed: [1, -1]", 6, "whole number"),
        ("\n  vary:\n    seed.x: [1]", 6, "single value"),
        ("\n  repetitions: 3\n  vary: {seed: [1, 2]}", 5, "Keep one"),
        ("\n  repetition: 3", 5, "Did you mean `repetitions`"),
        ("\n  protocol.x: [1, 2]", 4, "under `vary`"),
        ("\n  vary: {a: {from: 1, to: 9999}, b: {from: 1, to: 9999}}", 5, "limit"),
        ("{repetitions: 1000000, vary: {protocol.x: [1, 2]}}", 4, "limit"),
    ],
)
def test_a_mistake_is_found_before_anything_runs(scenario, sweep, line, words):
    with pytest.raises(InputError) as caught:
        Plan(scenario(sweep))
    assert (str(caught.value.path), caught.value.line) == ("s.yaml", line)
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"vary": {"max_rounds": [-1]}}, "--vary max_rounds: max_rounds is -1"),
        ({"vary": {"kind": ["quiet"]}}, "The cases are plain, loud"),
        ({"overrides": {"protocol.mode": "x"}}, "would undo --set protocol.mode"),
    ],
)
def test_a_mistake_outside_the_file_names_its_option(scenario, keys, words):
    with pytest.raises(InputError, match=words):
        Plan(scenario(CASES), **keys)


def test_a_setting_is_known_by_what_decides_its_result(scenario):
    path = scenario("{vary: {protocol.x: [1, 2]}}")
    first = digests(path)
    assert len(set(first)) == 2
    Path("moved").mkdir()
    for name in path, "links.csv", "mine.py":
        shutil.copy(name, "moved")
    assert digests("moved/s.yaml", overrides={"log": False}, repetitions=4) == first
    for name in "links.csv", "mine.py":
        with Path(name).open("a") as file:
            file.write("# changed\n")
        assert not set(first) & set(first := digests(path))


def test_no_password_is_stored(tmp_path):
    (tmp_path / "t.sqlite").touch()
    site = "{name: a, table: t, database: t.sqlite, password: hunter1}"
    vary = f"{{sites.0.password: [hunter2, hunter3], sites.1: [{site.replace('a,', 'b,')}]}}"
    path = tmp_path / "s.yaml"
    path.write_text(f"sites: [{site}, {site}]\nprotocol: ddbc\nsweep: {{vary: {vary}}}")
    stored = json.dumps(msgspec.to_builtins(Plan(path).manifest))
    assert "t.sqlite" in stored
    assert "hunter" not in stored
