from pathlib import Path

import pytest

from netsim import InputError, Observer, open_log, replay, run_scenario

pytestmark = pytest.mark.filterwarnings("ignore::netsim.log.IncompleteLog")

ACTOR = """
import os
from typing import ClassVar
import numpy as np
from netsim import Actor, Message

class Pin(Message):
    secret: ClassVar[bool] = True
    digits: int

class Talk(Actor):
    async def run(self):
        for round in range(20):
            mood = float(os.environ.get("MOOD", 0)) if round == 12 else 0.0
            self.broadcast(np.full(100, mood + self.rng.random()))
            self.broadcast(Pin(4711))
            await self.next_round()
        return self.id
"""


@pytest.fixture
def record(tmp_path):
    (tmp_path / "talk.py").write_text(ACTOR)
    (tmp_path / "links.csv").write_text("source,target\na,b\nb,c\nc,d\n")
    (tmp_path / "talk.yaml").write_text(
        "topology: {edges: links.csv}\nprotocol: {name: talk.py:Talk}"
    )

    def record(log=True, observers=()):
        scenario, out = tmp_path / "talk.yaml", tmp_path / "run"
        return run_scenario(scenario, out=out, overrides={"log": log}, observers=observers)

    return record


@pytest.mark.parametrize("log", [True, {"limit": 16, "last_rounds": 2}, {"payloads": "none"}])
def test_replay_proves_a_run_identical_or_finds_the_round(record, log, monkeypatch, tmp_path):
    run = record(log)
    before = set(tmp_path.glob("run*"))
    done = replay(run)
    assert done.identical
    assert not done.comparison.unchecked
    assert set(tmp_path.glob("run*")) == before
    monkeypatch.setenv("MOOD", "1")
    done = replay(run)
    assert (done.identical, done.comparison.round) == (False, 12)


def test_with_the_log_off_replay_says_what_it_could_not_check(record):
    done = replay(record(False))
    assert done.identical
    assert "results" in done.comparison.agreed
    assert "log was off" in done.comparison.unchecked[0]


@pytest.mark.parametrize("name", ["links.csv", "run/talk.py", "run/scenario.yaml"])
def test_a_changed_input_is_named(record, tmp_path, name):
    run = record()
    with (tmp_path / name).open("a") as file:
        file.write("\n")
    done = replay(run)
    assert not done.identical
    assert done.changed == [f"{tmp_path / name} has changed"]


@pytest.mark.parametrize("log", [False, {"limit": 8, "last_rounds": 0}])
def test_a_slice_is_recorded_in_full(record, log, tmp_path):
    run = record(log)
    done = replay(run, rounds="10-11", actors="d")
    assert done.identical
    assert done.run.path == tmp_path / "run-slice"
    messages = open_log(done.run).messages(actor="d").to_pylist()
    assert [m["round"] for m in messages] == [10] * 4 + [11] * 4
    assert messages[0]["payload"].count(",") == 99
    assert "4711" not in messages[1]["payload"]

    revealed = replay(run, rounds=10, secrets=True)
    assert revealed.identical
    assert revealed.run.path == tmp_path / "run-slice-2"
    assert open_log(revealed.run).count(payload='{"digits":4711}') == 6


def test_an_observer_sees_the_real_payloads(record):
    seen = []

    class Spy(Observer):
        def round_ended(self, traffic):
            seen.extend(p.digits for p in traffic.sent.payloads if hasattr(p, "digits"))

    assert replay(record(), observers=[Spy()]).identical
    assert seen == [4711] * 80


def test_an_interrupted_run_is_replayed_as_far_as_it_got(record, tmp_path):
    class Impatient(Observer):
        def started(self, simulation):
            self.simulation = simulation

        def round_ended(self, traffic):
            if traffic.round == 5:
                self.simulation.interrupt()

    with pytest.raises(KeyboardInterrupt):
        record(observers=[Impatient()])
    done = replay(tmp_path / "run", out=tmp_path / "again")
    assert done.identical
    assert done.run.summary["rounds"] == 5
    assert "round 5" in done.comparison.unchecked[-1]


def test_a_slice_must_exist(record, tmp_path):
    run = record()
    for wanted, complaint in [({"rounds": "99-"}, "last is 20"), ({"actors": "z"}, "no actor 'z'")]:
        with pytest.raises(InputError, match=complaint):
            replay(run, **wanted)
    assert not (tmp_path / "run-slice").exists()


@pytest.mark.parametrize("name", ["ddbc-vertical", "ddbc-lossy", "luby"])
def test_ready_scenarios_replay_identically(name, scenarios, tmp_path):
    done = replay(run_scenario(Path(scenarios, f"{name}.yaml"), out=tmp_path / "run"))
    assert done.identical
    assert not done.comparison.unchecked


def test_a_default_written_as_an_integer_is_no_change(record, tmp_path):
    params = "class Talk(Actor):\n    class Params(Actor.Params):\n        rate: float = 3\n"
    (tmp_path / "talk.py").write_text(ACTOR.replace("class Talk(Actor):\n", params))
    assert replay(record().path).identical
