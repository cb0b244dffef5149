import json

import pytest

from netsim import run_scenario
from netsim.cli import main

ACTOR = """
from typing import ClassVar
from netsim import Actor, Message

class Hello(Message):
    secret: ClassVar[bool] = True
    age: int

class Greeter(Actor):
    private = ("age",)

    async def run(self):
        self.broadcast(Hello(self.attrs["age"]))
        await self.next_round()
"""


@pytest.fixture
def record(tmp_path):
    (tmp_path / "greeter.py").write_text(ACTOR)
    (tmp_path / "links.csv").write_text("source,target\nann,bob\nbob,cy\n")
    (tmp_path / "people.csv").write_text("id,age\nann,31\nbob,45\ncy,72\n")
    scenario = tmp_path / "greet.yaml"
    scenario.write_text(
        "topology: {edges: links.csv, nodes: people.csv}\nprotocol: {name: greeter.py:Greeter}"
    )
    return lambda **keys: str(run_scenario(scenario, out=tmp_path / "run", overrides=keys).path)


@pytest.mark.parametrize("log", [True, False])
def test_it_says_who_got_what_although_the_log_does_not(record, capsys, log):
    assert main(["audit", record(log=log)]) == 0
    out = " ".join(capsys.readouterr().out.split())
    assert "Hello.age carried age in clear" in out
    assert "of bob to ann, cy" in out


def test_json_lists_the_exposures_of_the_named_actors(record, capsys):
    assert main(["audit", record(), "--actor", "ann", "--actor", "cy", "--json"]) == 0
    audit = json.loads(capsys.readouterr().out)
    assert audit["sections"][0]["pooled"]
    exposures = audit["in_clear"][0]["exposures"]
    assert [(e["owner"], e["receiver"]) for e in exposures] == [("bob", "ann"), ("bob", "cy")]


def test_findings_stand_beside_guessing(tmp_path, capsys):
    run = run_scenario("ddbc-paper", out=tmp_path / "run")
    assert main(["audit", str(run.path), "-a", "initiator"]) == 0
    out = " ".join(capsys.readouterr().out.split())
    assert (
        "score guessing cases the columns of site1 classical scaling R², best linear map 1.000"
        in out
    )


def test_an_unknown_actor_is_bad_input(record, capsys):
    assert main(["audit", record(), "--actor", "dee"]) == 2
    assert "run: there is no actor 'dee'" in capsys.readouterr().err


def test_an_attribute_can_be_called_private_afterwards(tmp_path, capsys):
    run = str(run_scenario("average", out=tmp_path / "run").path)
    assert main(["audit", run]) == 2
    assert "--private value" in capsys.readouterr().err
    assert main(["audit", run, "--private", "value"]) == 0
    assert "carried value in clear" in capsys.readouterr().out


def test_a_run_whose_inputs_have_changed_is_refused(record, tmp_path, capsys):
    run = record()
    (tmp_path / "people.csv").write_text("id,age\nann,32\nbob,45\ncy,72\n")
    assert main(["audit", run]) == 2
    assert "people.csv" in capsys.readouterr().err
