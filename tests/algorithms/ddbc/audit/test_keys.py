import numpy as np
import pytest


@pytest.fixture(scope="module")
def sites():
    """The clinic has P000 to P029. The lab has P020 to P039, from once to four times."""
    rng = np.random.default_rng(0)
    lab = [f"P{n:03}" for n in range(20, 40) for _ in range(1 + n % 4)]
    return {
        "clinic": {"id": [f"P{n:03}" for n in range(30)], "x": rng.normal(size=30)},
        "lab": {"id": lab, "y": rng.normal(size=len(lab))},
    }


@pytest.mark.parametrize(
    ("actors", "exchange", "expected"),
    [
        ("clinic", "broker", {"own keys counted right": 1, "other keys named": 0}),
        ("broker", "broker", {"keys named": 0, "counts right, unnamed": 1}),
        ("initiator", "broker", {"keys named": 0}),
        (
            "clinic broker",
            "broker",
            {"own keys counted right": 1, "other keys named": 1, "counts right, unnamed": 1},
        ),
        ("clinic", "parallel", {"own keys counted right": 1, "other keys named": 1}),
        ("initiator", "parallel", {"keys named": 1}),
    ],
)
def test_what_each_party_learns_of_the_labs_keys(audited, sites, actors, exchange, expected):
    found = [
        f for f in audited(sites, actors, exchange=exchange).values() if f.about == "id at lab"
    ]
    assert {finding.measure: finding.score for finding in found} == expected
    chances = {"own keys counted right": 20 / 30, "counts right, unnamed": 1 / 4}
    assert all(
        finding.chance == pytest.approx(chances.get(finding.measure, 0)) for finding in found
    )


def test_keys_that_can_not_be_listed_stay_unnamed(audited, sites):
    def scrambled(key):
        return np.random.default_rng(int(key[1:])).bytes(8).hex() + "x"

    sites = {name: table | {"id": [*map(scrambled, table["id"])]} for name, table in sites.items()}
    found = audited(sites, "clinic broker")
    assert found["id at lab", "hashing likely keys", "other keys named"].score == 0


def test_keys_are_read_as_the_run_read_them(audited):
    versions = ["1.1", "1.10", "1.2", "1.20", "2.5"]
    sites = {
        "a": {"id": versions, "x": [1, 2, 3, 4, 5]},
        "b": {"id": versions[1:], "y": [4, 1, 3, 2]},
    }
    found = audited(sites, "a broker", keys=["id"], exact_keys=True)
    assert found["id at b", "hashing likely keys", "own keys counted right"][3:] == (1, 0.8, 5)
