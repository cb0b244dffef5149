import numpy as np
import pytest

BY_MAP, BY_COLUMN = "R², best linear map", "R², column by column"
SLOTS = "which joined row a point is", "the order of the points", "share right"


def tables(count=40):
    rng = np.random.default_rng(0)
    return {
        site: {"id": [f"p{n}" for n in rng.permutation(count)]}
        | {f"{site}{n}": rng.exponential(size=count) for n in range(2)}
        for site in "abc"
    }


@pytest.mark.parametrize("exchange", ["parallel", "sequential", "mobile"])
def test_the_papers_initiator_recovers_every_site(audited, exchange):
    found = audited(tables(), "initiator", exchange=exchange)
    for site in "abc":
        finding = found[f"the columns of {site}", "classical scaling", BY_MAP]
        assert finding.score > 0.9999
        assert finding.chance < 0.2


def test_faulty_links_change_nothing(audited):
    faults = {"faults": {"duplicate": 0.3, "delay": [0, 2]}}
    for exchange in "parallel", "mobile":
        found = audited(tables(12), "initiator", faults, exchange=exchange)
        assert found == audited(tables(12), "initiator", exchange=exchange)


def test_the_mobile_agent_shows_a_site_only_those_before_it(audited):
    found = audited(tables(), "b", exchange="mobile")
    assert found["the columns of a", "classical scaling", BY_MAP].score > 0.9999
    assert ("the columns of c", "classical scaling", BY_MAP) not in found


def test_the_broker_has_the_cloud_but_not_whose_points_they_are(audited):
    found = audited(tables(1500), "broker")
    assert found["the columns of a", "the cloud as it is", BY_MAP].score > 0.9999
    assert found["the columns of a", "the cloud as it is", BY_COLUMN].score < 0.7
    assert found["the columns of a", "independent components", BY_COLUMN].score > 0.9
    assert found[SLOTS].score < 0.01


def test_a_site_has_only_the_labels_and_the_initiator_nothing(audited, blobs, cut):
    sites = {"a": cut(blobs(), "id x"), "b": cut(blobs(), "id y z")}
    (finding,) = (f for f in audited(sites, "a").values() if f.about.startswith("the columns"))
    assert (finding.about, finding.method) == ("the columns of b", "cluster labels")
    assert 0.9 < finding.score < 1
    assert not any(finding.score for finding in audited(sites, "initiator").values())


@pytest.mark.parametrize("site", ["a", "b"])
def test_a_site_and_the_broker_have_everything_despite_gaps_and_extremes(audited, site):
    sites = tables(200)
    sites["c"]["c0"][:9] = np.nan
    sites["c"]["c1"][20] = 1e9
    found = audited(sites, f"broker {site}")
    columns = found["the columns of c", "undoing the rotation", BY_COLUMN]
    assert (columns.score, columns.cases) == (pytest.approx(1), 190)
    assert found[SLOTS].score == 1
