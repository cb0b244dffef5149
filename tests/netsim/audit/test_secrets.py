"""A secret message stays out of the run folder, however an actor logs it."""

from netsim import run_scenario

ACTOR = """
from collections import deque
from typing import ClassVar
from netsim import Actor, Message

class Pin(Message):
    secret: ClassVar[bool] = True
    digits: str

class Letter(Message):
    body: object

class Careless(Actor):
    async def run(self):
        pin, log = Pin("73" * 4), self.log
        self.broadcast(pin)
        inbox = await self.next_round()
        log.info(pin)
        log.info("got %s", pin)
        log.info(f"got {pin}")
        log.bind(pin=pin).info("bound")
        for held in pin, [{"a": Letter(pin)}], {pin: 1}, [pin, object], deque([pin]), inbox:
            log.info("field", held=held)
        try:
            raise ValueError(pin)
        except ValueError:
            log.exception("caught")
        log.info("control", held=Letter("19" * 4))
"""


def test_a_logged_secret_is_not_in_the_events(tmp_path):
    (tmp_path / "careless.py").write_text(ACTOR)
    scenario = tmp_path / "careless.yaml"
    scenario.write_text(
        "topology: {generator: path_graph, args: {n: 2}}\nprotocol: {name: careless.py:Careless}"
    )
    events = (run_scenario(scenario, out=tmp_path / "run").path / "events.jsonl").read_text()
    assert "19191919" in events
    assert "73737373" not in events
    assert events.count("secret Pin") >= 2 * 11
