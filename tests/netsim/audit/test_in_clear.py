import networkx as nx
import numpy as np
import pytest

from netsim import Actor, Auditor, Message, simulate


class Report(Message):
    round: int
    body: object


def carriers(graph, says, attribute, rounds=1, actors=None):
    class Talker(Actor):
        private = attribute

        async def run(self):
            inbox = None
            for _ in range(rounds):
                self.broadcast(says(self, self.attrs[attribute], inbox))
                inbox = await self.next_round()

    auditor = Auditor(actors)
    simulate(graph, Talker, observers=[auditor])
    return auditor.audit().in_clear


@pytest.mark.parametrize("attribute", ["salary", "grade", "name"])
@pytest.mark.parametrize(
    ("wrap", "field"),
    [
        (lambda value: value, None),
        (lambda value: Report(0, value), "Report.body"),
        (lambda value: Report(0, {"mine": [0, value]}), "Report.body['mine'][1]"),
        (lambda value: {value: None}, "dict keys"),
        (lambda value: np.array([value, value]), "array"),
        (lambda value: f"mine is {value}, and yours?", "str"),
        (lambda value: f"v={value}".encode(), "bytes"),
    ],
)
def test_a_value_is_found_wherever_it_stands(staff, attribute, wrap, field):
    (carrier,) = carriers(staff, lambda _, value, __: wrap(value), attribute)
    assert carrier.field == (field or type(staff.nodes[0][attribute]).__name__)
    assert (carrier.senders, carrier.own_value) == (12, 12)
    assert {(e.owner, e.receiver) for e in carrier.exposures} == set(staff.to_directed().edges)


def test_a_masked_value_is_not_in_clear(staff):
    assert not carriers(staff, lambda actor, value, _: value + actor.rng.random(), "salary")


def test_a_counter_that_passes_every_value_is_a_coincidence(staff):
    assert not carriers(staff, lambda actor, *_: Report(actor.round, None), "grade", rounds=5)


def test_a_value_that_is_passed_on_names_its_owner(staff):
    def says(actor, value, inbox):
        return inbox.payloads if inbox else value * (actor.id == 0)

    exposures = [e for c in carriers(staff, says, "salary", rounds=2) for e in c.exposures]
    assert sorted(exposures) == [(0, 1, 0, 1), (0, 2, 1, 2), (0, 10, 11, 2), (0, 11, 0, 1)]


def test_a_flag_that_half_the_actors_send_is_found():
    graph = nx.cycle_graph(200)
    nx.set_node_attributes(graph, {id: id % 4 == 0 for id in graph}, "ill")
    (carrier,) = carriers(graph, lambda actor, ill, _: ill and actor.id < 150, "ill")
    assert carrier.own_value == 188
    assert carrier.chance == pytest.approx(38 * 0.25 + 162 * 0.75)


def test_a_list_is_found_whole(staff):
    nx.set_node_attributes(staff, {id: [id, 7] for id in staff}, "place")
    (carrier,) = carriers(staff, lambda _, place, __: Report(0, np.array(place)), "place")
    assert carrier.own_value == 12


def test_only_the_named_actors_mail_is_searched(staff):
    (carrier,) = carriers(staff, lambda _, value, __: value, "salary", actors=[3])
    assert carrier.exposures == [(2, 3, 2, 1), (4, 3, 4, 1)]


class Rumour(Message):
    origin: int
    grade: int


def flooded(actor, grade, inbox):
    tables = inbox.payloads if inbox else ()
    return {id: theirs for table in tables for id, theirs in table.items()} | {actor.id: grade}


def relayed(actor, grade, inbox):
    return dict(list(inbox))[(actor.id - 1) % 12] if inbox else Rumour(actor.id, grade)


@pytest.mark.parametrize(("says", "field"), [(flooded, "dict[]"), (relayed, "Rumour.grade")])
def test_a_common_value_is_traced_by_the_id_beside_it(staff, says, field):
    (carrier,) = carriers(staff, says, "grade", rounds=12)
    assert carrier.field == field
    assert len(carrier.exposures) == 12 * 11
    assert (0, 3, 2, 3) in carrier.exposures


def test_a_flag_is_found_although_its_field_later_takes_both_values():
    graph = nx.cycle_graph(40)
    nx.set_node_attributes(graph, {id: id % 4 == 0 for id in graph}, "ill")

    def says(actor, ill, _):
        return ill if actor.round == 0 else actor.round % 2 == 0

    (carrier,) = carriers(graph, says, "ill", rounds=3)
    assert (carrier.own_value, carrier.chance) == (40, 25)


def test_a_handful_of_actors_are_enough():
    path = nx.path_graph(5)
    nx.set_node_attributes(path, dict(enumerate([31, 45, 72, 45, 20])), "age")

    def oldest(_, age, inbox):
        return max(age, *inbox.payloads) if inbox else age

    (carrier,) = carriers(path, oldest, "age", rounds=4)
    assert carrier.own_value == 5
