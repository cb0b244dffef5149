from netsim.sweep.agenda import Agenda
from netsim.sweep.trial import Task


def test_a_worker_keeps_to_its_seed_and_then_helps_with_the_fullest():
    tasks = [Task(f"{name}{seed}", b"", seed, {}) for name in "abc" for seed in (1, 2, 3)]
    agenda = Agenda(tasks, journal=None)
    taken = [agenda.take(last) for last in (None, None, 1, 1, 1, 3, 3, 3, 2, 2)]
    keys = [task and task.key for task in taken]
    assert keys == ["a1", "a2", "b1", "c1", "a3", "b3", "c3", "b2", "c2", None]
