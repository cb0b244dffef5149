import pytest

from algorithms.average import Averager
from algorithms.classics.bellman_ford import BellmanFord
from algorithms.classics.leader import LeaderElection
from netsim import InputError, RunFailed, Term
from netsim.testing import Solo


def test_an_actor_answers_its_script():
    solo = Solo(BellmanFord, id="b", neighbors={"a": 2, "c": 7}, params={"source": "a"})
    assert solo.sent == solo.deliver() == []
    assert solo.deliver({"c": 1.0}) == [("a", 8), ("c", 8)]
    assert solo.deliver([("c", 5.0), ("a", 0.0)]) == [("a", 2), ("c", 2)]
    assert (solo.result, solo.done, solo.actor.round) == ((2, "a"), False, 3)


def test_it_can_be_granted_facts():
    solo = Solo(LeaderElection, id=3, neighbors=[4], known={"diameter": 1})
    solo.deliver({4: 9})
    assert (solo.result, solo.done) == (9, True)


def test_it_can_iterate():
    solo = Solo(Averager, neighbors=[1], attrs={"value": 4}, params={"rounds": 1})
    assert solo.deliver({1: 1}) == [(1, Term(4.0))]
    assert solo.actor.state == "mix"
    solo.deliver({1: Term(2.0)})
    assert solo.result == 3


def test_mistakes_raise():
    with pytest.raises(RunFailed, match="was not granted"):
        Solo(LeaderElection)
    with pytest.raises(InputError, match="no neighbour"):
        Solo(BellmanFord, neighbors=[1]).deliver({2: 0.0})
