from typing import ClassVar

import networkx as nx
import numpy as np
import pytest

from netsim import Actor, Message, diff, simulate


class Pin(Message):
    secret: ClassVar[bool] = True
    digits: int


def counting(odd_round=-1, odd=0.5, rounds=40, log=True, **options):
    """Runs that have the same inputs, and differ in what actor 1 sends in one round."""

    class Counting(Actor):
        async def run(self):
            for round in range(rounds):
                self.broadcast(odd if (self.id, round) == (1, odd_round) else float(round))
                await self.next_round()

    return simulate(nx.path_graph(3), Counting, log=log, **options)


def test_equal_runs_are_the_same(chat, stormy):
    comparison = diff(chat(faults=stormy), chat(faults=stormy))
    assert comparison.same
    assert "every message" in comparison.agreed
    assert not comparison.unchecked


def test_the_first_message_that_differs_is_shown():
    comparison = diff(counting(), counting(17))
    assert (comparison.same, comparison.round) == (False, 17)
    assert [(s["sender"], s["payload"]) for s in comparison.sends] == [("1", "17.0"), ("1", "0.5")]


def test_a_run_that_goes_on_longer():
    comparison = diff(counting(), counting(rounds=41))
    assert comparison.round == 40
    assert comparison.sends[0] is None
    assert comparison.sends[1]["sender"] == "0"


def test_a_fate_is_a_difference_but_resending_is_not():
    perfect, faults = counting(), {"loss": 0.05}
    lossy = counting(faults=faults)
    comparison = diff(perfect, lossy)
    assert comparison.round == lossy.log.messages(fate="lost")["round"][0].as_py()
    assert "lost" in comparison.differences[0].second
    assert diff(perfect, counting(faults=faults, reliable=True)).same
    assert diff(perfect, counting(faults=faults, reliable=True, log={"limit": 0})).same


@pytest.mark.parametrize(
    "log", [{"limit": 0}, {"limit": 30, "last_rounds": 5}, {"actors": []}, {"payloads": "none"}]
)
def test_the_running_digest_covers_what_a_log_lacks(log):
    same = diff(counting(log=log), counting())
    assert same.same
    assert not same.unchecked
    assert diff(counting(log=log), counting(17, log=log)).round == 17


def test_in_a_long_run_the_digest_gives_a_range_of_rounds():
    runs = (counting(odd, rounds=2000, log={"limit": 0}) for odd in (-1, 1234))
    [difference] = diff(*runs).differences
    assert "rounds 1232-1239" in difference.what


def test_with_other_inputs_missing_rounds_are_compared_by_counts_alone():
    log = {"limit": 30, "last_rounds": 5}
    unseen = diff(counting(log=log), counting(17, log=log, seed=1))
    assert unseen.same
    assert "rounds 10-34" in unseen.unchecked[0]
    assert diff(counting(log=log), counting(17, "text", log=log, seed=1)).round == 17


def test_secrets_are_compared_only_under_one_key():
    assert diff(counting(3, Pin(1)), counting(3, Pin(2))).round == 3
    other_key = diff(counting(3, Pin(1)), counting(3, Pin(1), seed=1))
    assert other_key.same
    assert "secret payloads" in other_key.unchecked[0]


def test_a_summary_equals_its_full_payload():
    array = np.arange(100)
    assert diff(counting(3, array), counting(3, array, log={"payloads": "full"})).same
    assert diff(counting(3, array), counting(3, array + 1, log={"payloads": "full"})).round == 3
