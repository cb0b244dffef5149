import gzip
from collections import Counter
from contextlib import suppress

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from algorithms.contacts import duration_weight
from netsim import InputError
from netsim.topology import load_network


def table_3(seconds):
    minutes = seconds / 60
    return 2 ** sum([minutes >= 5, minutes >= 15, minutes >= 60, minutes > 240]) / 16


def weights(network):
    return {tuple(sorted(pair)): w for *pair, w in network.to_graph().edges(data="weight")}


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("contacts") / "tij.csv"

    def load(text, beside=None, **keys):
        path.write_text(text)
        return load_network(contacts={"file": path, **keys}, **(beside or {}))

    return load


def test_table_3_at_its_boundaries():
    seconds = [1, 299, 300, 899, 900, 3599, 3600, 14_400, 14_401]
    assert (duration_weight(seconds) * 16).tolist() == [1, 1, 2, 2, 4, 4, 8, 8, 16]


@pytest.mark.parametrize(
    ("name", "columns", "keys", "size"),
    [
        ("workplace_InVS15_tij.dat.gz", slice(1, 3), {}, (217, 4274)),
        ("primaryschool.csv.gz", slice(1, 3), {}, (242, 8317)),
        ("HighSchool2013_proximity_net.csv.gz", slice(1, 3), {}, (327, 5818)),
        ("tnet_malawi_pilot.csv.gz", slice(3, 5), {}, (86, 347)),
        ("Kissler_DataS1.csv", slice(1, 3), {"seconds_per_row": 300}, (469, 8277)),
    ],
)
def test_published_files_match_a_plain_count(shared_data, name, columns, keys, size):
    path = shared_data / "contacts" / name
    with (gzip.open if name.endswith("gz") else open)(path, "rt") as file:
        rows = [line.replace(",", " ").split()[columns] for line in file if line[0].isdigit()]
    counts = Counter(tuple(sorted(map(int, pair))) for pair in rows)
    seconds = keys.get("seconds_per_row", 20)
    network = load_network(contacts={"file": path, **keys})
    assert weights(network) == {pair: table_3(count * seconds) for pair, count in counts.items()}
    assert (len(network), len(counts)) == size
    assert network.timeline.seconds.sum() == len(rows) * seconds


def test_haslemere_by_day_and_distance(shared_data):
    path = shared_data / "contacts" / "Kissler_DataS1.csv"
    with pytest.raises(InputError, match="`seconds_per_row`"):
        load_network(contacts=path)
    keys = {"seconds_per_row": "5min", "where": {4: {"max": 10}}, "period": "16h"}
    network = load_network(contacts={"file": path, **keys})
    days = [Counter(), Counter(), Counter()]
    for line in path.read_text().split():
        step, a, b, metres = map(int, line.split(","))
        if metres <= 10:
            days[(step - 1) // 192][min(a, b), max(a, b)] += 300
    assert [period.notes["start"] for period in network.periods] == [1, 193, 385]
    for period, day in zip(network.periods, days, strict=True):
        assert weights(period) == {pair: table_3(seconds) for pair, seconds in day.items()}


def test_a_graph_file_of_durations(shared_data):
    path = shared_data / "contacts" / "sp_school_day1.gexf.gz"
    edges = nx.read_gexf(path, node_type=int).edges(data="duration")
    expected = {tuple(sorted(pair)): table_3(seconds) for *pair, seconds in edges}
    assert weights(load_network(contacts=path)) == expected


@pytest.mark.parametrize(
    ("times", "seconds"),
    [
        ([20, 40], 20),
        ([0, 60, 120, 600], 60),
        ([1385982020000, 1385982040000], 20),
        (["2021-03-10 10:00", "2021/03/10 10:05", "2021-03-10T10:10:00"], 300),
        ([20], None),
        ([1, 2, 3, 4], None),
        ([0, 600], None),
        ([3, 10, 52, 61], None),
        (["2021-03-10", "2021-03-11", "2021-03-12"], None),
    ],
)
def test_seconds_per_row_only_from_a_regular_scan(load, times, seconds):
    text = "t,i,j\n" + "".join(f"{time},1,2\n" for time in times)
    if seconds:
        assert weights(load(text, weight="seconds")) == {(1, 2): seconds * len(times)}
    else:
        with pytest.raises(InputError, match="`seconds_per_row`"):
            load(text)


def test_a_meeting_that_both_phones_record_counts_once(load):
    network = load("40 a b\n20 a b\n20 b a\n20 c c\n", weight="seconds")
    assert (network.ids, weights(network)) == (["a", "b", "c"], {("a", "b"): 40})
    assert (network.notes["repeated_rows"], network.notes["self_loops"]) == (1, 1)


@pytest.mark.parametrize(
    ("header", "keys", "seconds"),
    [
        ("i,j,minutes", {}, 600),
        ("i,j,duration", {"duration": "duration"}, 10),
        ("i,j,scans", {"duration": "scans", "seconds_per_row": 20}, 200),
    ],
)
def test_rows_with_their_own_durations(load, header, keys, seconds):
    network = load(f"{header}\n1,2,4\n2,1,6\n2,3,0\n", weight="seconds", **keys)
    assert weights(network) == {(1, 2): seconds}
    assert network.timeline is None


DATED = """time,i,j
2021-03-10 23:59:40+01:00,a,b
2021-03-11 00:00:00+01:00,b,c
2021-03-13 08:00:00+01:00,c,d
"""


def test_periods_start_at_local_midnight_and_mark_who_is_absent(load):
    network = load(DATED, {"nodes": {"Z": {"team": 1}}}, period="1d")
    assert [period.notes for period in network.periods] == [
        {"period": number, "start": f"2021-03-1{number}T00:00:00+01:00"} for number in (0, 1, 3)
    ]
    second = network.periods[1]
    assert second.ids == network.ids == ["Z", "a", "b", "c", "d"]
    assert second.attrs["present"] == [False, False, True, True, False]
    assert second.attrs["team"] == network.attrs["team"]
    assert [network.ids[position] for position in network.timeline.first] == ["a", "b", "c"]


def test_origin_and_window(load):
    periods = load(DATED, period="1 day", origin="2021-03-10 06:00").periods
    assert [list(weights(period)) for period in periods] == [[("a", "b"), ("b", "c")], [("c", "d")]]
    network = load(DATED, window=["2021-03-11", "2021-03-13 08:00"])
    assert (network.ids, network.notes["rows_outside_window"]) == (["b", "c"], 2)
    assert load("3580 a b\n3600 b c\n", window=["1h", None]).ids == ["b", "c"]
    assert load("1385942380 a b\n1385942400 b c\n", window=[None, "2013-12-02"]).ids == ["a", "b"]


def test_a_pair_keeps_its_drawn_weight_in_every_period(load):
    network = load(DATED, {"weight": {"uniform": [1, 2]}}, period="1d")
    assert {k: w for part in network.periods for k, w in weights(part).items()} == weights(network)


def test_dates_that_can_be_read_both_ways_need_a_format(load):
    text = "time;i;j\n10/03/2021 10:00:00;1;2\n10/03/2021 10:00:20;1;2\n"
    with pytest.raises(InputError, match=r"line 2: .*\s.*`time_format"):
        load(text)
    network = load(text, time_format="%d/%m/%Y %H:%M:%S", period="1d")
    assert network.periods[0].notes["start"] == "2021-03-10T00:00:00"


@pytest.mark.parametrize(
    "form", ["{}/03/2021 14:30", "3/{}/2021 2:30:00 PM", "{}.03.2021 14:30:00", "{} Mar 2021"]
)
def test_dates_that_can_be_read_only_one_way(load, form):
    text = "time;i;j\n" + "".join(f"{form.format(day)};1;2\n" for day in (10, 13))
    starts = [day.notes["start"] for day in load(text, seconds_per_row=20, period="1d").periods]
    assert starts == ["2021-03-10T00:00:00", "2021-03-13T00:00:00"]


@pytest.mark.parametrize("time", ["{}0", "2021-03-10 10:00:{}0"])
def test_rows_with_a_start_and_an_end(load, time):
    def text(*rows):
        lines = (f"{i},{j},{time.format(start)},{time.format(end)}\n" for i, j, start, end in rows)
        return "i,j,start,end\n" + "".join(lines)

    network = load(text((1, 2, 0, 3), (2, 3, 2, 4), (1, 2, 4, 5)), weight="seconds")
    assert weights(network) == {(1, 2): 40, (2, 3): 20}
    with pytest.raises(InputError, match=r"line 2: .* is before the contact's start"):
        load(text((1, 2, 3, 2)))


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        ("20 1 2\n40 1 2\nnan 1 2\n", {}, "line 3: 'nan' in column 1 is not a time"),
        ("20 1 2\n40 1 2\n", {"window": [50, 90]}, "run from 20 to 40"),
        ("20 1 2\n40 1 2\n", {"window": ["noon", None]}, "'noon' under `window`"),
        ("20 1 2\n40 1 2\n", {"period": "fortnight"}, "like 20s"),
        ("20 1 2\n40 1 2\n", {"origin": 0}, "goes with `period`"),
        ("1 2\n2 3\n", {}, "goes under `edges`"),
        ("i,j,duration\n1,2,5\n", {}, "in what unit"),
        ("i,j,seconds\n1,2,-5\n", {}, "line 2: '-5'"),
        ("i,j,seconds\n1,2,5\n", {"period": "1d"}, "need timed rows"),
        ("44265.99954 1 2\n44265.99977 1 2\n", {"seconds_per_row": 20}, "`time_unit"),
        ("".join(f"{20 * n} 1 2\n" for n in range(10_001)), {"period": 1}, "10,001 periods"),
    ],
    ids=range(11),
)
def test_refusals(load, text, keys, message):
    with pytest.raises(InputError, match=message):
        load(text, **keys)


ROWS = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 4), st.integers(0, 4)), min_size=1)


@given(ROWS, st.integers(1, 10), st.integers(-5, 5))
def test_periods_and_timeline_match_a_plain_count(load, rows, length, origin):
    text = "".join(f"{20 * step} {a} {b}\n" for step, a, b in rows)
    network = load(
        text, seconds_per_row=20, period=20 * length, origin=20 * origin, weight="seconds"
    )
    meetings = sorted({(step, min(a, b), max(a, b)) for step, a, b in rows if a != b})
    expected = {}
    for step, a, b in meetings:
        expected.setdefault((step - origin) // length, Counter())[a, b] += 20
    assert {part.notes["period"]: weights(part) for part in network.periods} == expected
    timeline = zip(*network.timeline[:3], strict=True)
    assert [(t / 20, network.ids[a], network.ids[b]) for t, a, b in timeline] == meetings


CELL = st.sampled_from(
    ["0", "20", "40", "1", "a", "", "-1e12", "1e400", "0001-01-01", "2021-03-10"]
)
MOMENT = st.sampled_from([None, 0, 1e300, "1h", "nan", "9999-12-31", "0001-01-01T00:00+09:00"])
KEYS = st.fixed_dictionaries(
    {},
    optional={
        "seconds_per_row": st.sampled_from([1, 20]),
        "period": st.sampled_from([1, "1d", 1e12]),
        "origin": MOMENT,
        "window": st.tuples(MOMENT, MOMENT),
        "duration": st.integers(1, 4),
        "time": st.integers(1, 4),
        "source": st.integers(1, 4),
    },
)


@given(st.lists(st.tuples(CELL, CELL, CELL, CELL), min_size=1, max_size=3), KEYS)
@settings(max_examples=200)
def test_anything_gives_a_network_or_an_input_error(load, rows, keys):
    with suppress(InputError):
        assert len(load("\n".join(map(",".join, rows)), header=False, **keys))
