import csv
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from algorithms.contacts.matching import match
from netsim import InputError
from netsim.scenario import load_scenario
from netsim.topology import load_network


@pytest.fixture
def load(tmp_path):
    def load(reports, seed=0, **keys):
        people = tmp_path / "x_participant_common.csv"
        people.write_text("part_id,part_age\n1,20\n2,45\n3,80\n4,NA\n")
        rows = "".join(f"{id},{code}\n" for id, code in reports)
        (tmp_path / "x_contact_common.csv").write_text("part_id,duration_multi\n" + rows)
        return load_network(seed, survey={"participants": people, **keys})

    return load


def edges(network):
    return sorted(network.to_graph().edges(data="weight"))


def test_reports_of_one_duration_make_a_link(load):
    network = load([(1, 2), (3, 2), (2, 5), (4, 5), (9, 1)])
    assert edges(network) == [(1, 3, 1 / 8), (2, 4, 1)]
    assert network.attrs["risk"] == [1 / 6, 1 / 4, 1, 1 / 4]
    assert network.notes["contacts_of_other_participants"] == 1


@pytest.mark.parametrize(
    ("other", "scale", "weight", "stated"),
    [
        (5, None, 1 / 4, "5 levels"),
        (6, None, 1 / 8, "6 levels, since code 6 occurs"),
        (5, 6, 1 / 8, "6 levels"),
        (1, [1, 2, 3], 3, "3 levels"),
    ],
)
def test_the_scale_is_stated_and_can_be_set(load, other, scale, weight, stated):
    network = load([(1, 3), (2, 3), (3, other), (4, other)], scale=scale)
    assert (edges(network)[0], network.notes["duration_scale"]) == ((1, 2, weight), stated)


def test_a_filter_does_not_hide_the_scale(load, tmp_path):
    reports = [(1, 3), (2, 3), (3, 6)]
    load(reports)
    contacts = {"file": tmp_path / "x_contact_common.csv", "where": {"part_id": [1, 2]}}
    assert edges(load(reports, contacts=contacts)) == [(1, 2, 1 / 8)]


def test_unknown_durations_are_kept_and_counted(load):
    reports = [(1, "NA"), (2, "NA"), (3, 4), (4, 4)]
    network = load(reports)
    assert [weight for *_, weight in edges(network)] == [1 / 2, 1 / 2]
    assert network.notes["unknown_durations"] == 2
    assert edges(load(reports, unknown_duration=0.3)) == [(1, 2, 0.3), (3, 4, 1 / 2)]


@pytest.mark.parametrize(
    ("reports", "keys", "message"),
    [
        ([(1, 1), (2, 6)], {"scale": 5}, "line 3: '6' in column duration_multi"),
        ([(1, 1), (2, 9)], {}, "line 3: '9'"),
        ([(1, "NA")], {}, "`unknown_duration`"),
        ([(1, 1)], {"size": 2, "min_contacts": 1}, "1 participants to pick 2"),
        ([("p1", 1)], {}, "is no participant"),
    ],
)
def test_refusals(load, reports, keys, message):
    with pytest.raises(InputError, match=message):
        load(reports, **keys)


def test_the_seed_decides_and_the_order_of_rows_does_not(load):
    reports = [(1, 1), (2, 1), (3, 1), (4, 1), (1, 2), (2, "NA")]
    assert edges(load(reports, 1)) == edges(load(reports[::-1], 1))
    assert len({tuple(edges(load(reports, seed))) for seed in range(6)}) > 1


@given(st.lists(st.tuples(st.integers(0, 5), st.sampled_from([0.25, 1.0]))), st.integers(0, 9))
def test_a_matching_is_a_simple_graph_within_what_was_reported(reports, seed):
    reporter, weights = np.array(reports).reshape(-1, 2).T
    links = match(reporter.astype(int), weights, 6, np.random.default_rng(seed))
    assert (links.first < links.second).all()
    assert len(set(zip(links.first, links.second, strict=True))) == len(links.first)
    assert Counter([*links.first, *links.second]) <= Counter(person for person, _ in reports)
    assert all({(a, w), (b, w)} & set(reports) for a, b, w in zip(*links, strict=True))


@pytest.mark.parametrize(("country", "sixteenths"), [("BE", "1 2 4 8 16"), ("es", "1 1 2 4 8 16")])
def test_comix_as_published(shared_data, country, sixteenths):
    def file(part):
        return shared_data / "surveys" / f"CoMix_{country}_{part}.csv"

    def rows(part):
        with file(part).open(newline="") as lines:
            return list(csv.DictReader(lines))

    network = load_network(survey=file("participant_common"))
    ages = {int(row["part_id"]): row["part_age"] for row in rows("participant_common")}
    assert network.ids == sorted(ages)
    oldest = [age != "NA" and int(age.split("-")[0]) >= 70 for _, age in sorted(ages.items())]
    assert [risk == 1 for risk in network.attrs["risk"]] == oldest

    reports = rows("contact_common")
    reported = Counter(int(row["part_id"]) for row in reports)
    assert network.attrs["reported_contacts"] == [reported[id] for id in network.ids]
    shortfall = network.attrs["reported_contacts"] - np.diff(network.starts)
    assert shortfall.min() == 0
    assert shortfall.sum() == network.notes.get("contacts_left_unmatched", 0) < len(reports) / 100

    codes = [int(row["duration_multi"]) for row in reports if row["duration_multi"] != "NA"]
    for weight, count in Counter(int(sixteenths.split()[code - 1]) for code in codes).items():
        assert np.mean(network.weights == weight / 16) == pytest.approx(
            count / len(codes), abs=0.02
        )

    wave = rows("sday")[0]["wave"]
    days = {"file": file("sday"), "where": {"wave": int(wave)}}
    sample = load_network(
        survey={"participants": file("participant_common"), "days": days, "size": 35}
    )
    assert len(sample) == 35
    assert set(sample.ids) < {int(row["part_id"]) for row in rows("sday") if row["wave"] == wave}


def test_the_ready_example_has_35_people_weighed_by_the_papers_tables(scenarios):
    settings = load_scenario(scenarios / "spectral-survey.yaml").settings
    network = settings.topology.build(settings.seed)
    assert len(network) == 35
    assert set(network.attrs["risk"]) == {1 / n for n in range(1, 7)}
    assert set(network.weights) == {1 / 16, 1 / 8, 1 / 4, 1 / 2, 1}
