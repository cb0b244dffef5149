"""What each party of the broker exchange is sent."""

import msgspec
import numpy as np
import pytest
from scipy.spatial.distance import pdist

from algorithms.ddbc.broker.secret import FIXED_POINT


@pytest.fixture
def table(blobs):
    return blobs(600)


@pytest.fixture
def sites(table, cut):
    return {
        "a": cut(table, "id x", slice(250)),
        "b": cut(table, "id x", slice(250, None)),
        "c": cut(table, "id y z"),
    }


@pytest.fixture
def tapped(ddbc, sites, wiretap):
    ddbc(sites, {"observers": [wiretap]}, scale="none")
    return wiretap


def everything(wiretap, receiver):
    payloads = [payload for _, payload in wiretap.received[receiver]]
    return msgspec.msgpack.encode(payloads, enc_hook=np.ndarray.tobytes)


def test_nobody_is_sent_a_key_or_a_value(tapped, table):
    for receiver in tapped.received:
        sent = everything(tapped, receiver)
        assert not [key for key in table["id"][100:] if key.encode() in sent]
        for values in table["x"], table["y"].astype(">f8"):
            assert not [n for n in range(600) if values[n : n + 1].tobytes() in sent]


def test_the_initiator_learns_only_column_names(tapped):
    assert {type(payload).__name__ for _, payload in tapped.received["initiator"]} == {"Columns"}


def test_only_the_secret_passes_between_sites_and_it_bypasses_the_broker(tapped):
    direct = [each for site in "abc" for sender, each in tapped.received[site] if sender in "abc"]
    assert {type(payload).__name__ for payload in direct} == {"Contribution", "SharedSecret"}
    for payload in direct:
        assert payload.secret
        assert msgspec.structs.astuple(payload)[0] not in everything(tapped, "broker")


def test_all_shares_give_the_shape_of_the_cloud_and_fewer_give_noise(tapped, table):
    shares = [share.words for share in tapped.of("broker", "Share")]
    cloud = sum(shares)[:, :-1].view(np.int64) / FIXED_POINT
    seen, true = pdist(cloud), pdist(np.column_stack([table[name] for name in "xyz"]))
    assert np.sort(seen) / seen.max() == pytest.approx(np.sort(true) / true.max(), abs=1e-5)
    assert abs(np.corrcoef(seen, true)[0, 1]) < 0.05
    assert np.abs(cloud - cloud.round()).mean() > 0.2, "the axes are the columns"
    for part in *shares, shares[0] + shares[1], shares[1] + shares[2]:
        assert np.unpackbits(part.view(np.uint8)).reshape(-1, 64).mean(0) == pytest.approx(
            0.5, abs=0.06
        )


def test_sums_are_masked_on_the_way_there_and_back(tapped):
    arrays = [part.term for part in tapped.of("broker", "Part")]
    arrays += [total.total for total in tapped.of("a", "Total")]
    wide = np.concatenate(
        [array.ravel().view(np.uint64) for array in arrays if array.itemsize == 8]
    )
    assert (wide > 2**32).all()
    terms = [part.term.tobytes()[:8] for part in tapped.of("broker", "Part")]
    assert len(set(terms)) == len(terms), "a mask served twice"


def test_the_secret_needs_both_the_seed_and_the_tables(ddbc, sites, wiretap):
    def secret(tables, seed):
        ddbc(tables, {"observers": [wiretap], "seed": seed})
        return wiretap.of("b", "SharedSecret")[0].key

    changed = sites | {"c": sites["c"] | {"y": sites["c"]["y"] + 1e-9}}
    assert secret(sites, 1) == secret(sites, 1)
    assert len({secret(sites, 1), secret(sites, 2), secret(changed, 1)}) == 3


def test_traffic_is_linear_in_the_rows(ddbc, blobs, cut):
    small, large = (
        ddbc({"a": cut(table, "id x"), "b": cut(table, "id y z")}, {"check": False})
        for table in (blobs(1000), blobs(10_000))
    )
    assert small.messages == large.messages
    assert 7 < large.bytes / small.bytes < 10
