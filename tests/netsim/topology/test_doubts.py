import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netsim import InputError
from netsim.topology import load_network

NAMES = "ana ben\nben carl\ncarl dora\n"
NUMBERS = "source target\n1 2\n2 3\n3 4\n"
MEETINGS = [(1000 + 20 * step, step % 5, (step + 1) % 5) for step in range(30)]


def text(rows):
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("content", "line", "key", "lines"),
    [
        ("Week 12\n" + NAMES, 1, "skip", 1),
        ("Wave 1\nu1 u2\nu2 u3\nu3 u4\n", 1, "skip", 1),
        (NUMBERS + "\nExported 2021\n", 6, "footer", 1),
        (NUMBERS + "\nid age\n1 30\n", 6, "footer", 2),
    ],
)
def test_a_line_that_only_looks_like_a_link(write, links, content, line, key, lines):
    path = write(content)
    with pytest.raises(InputError, match=f"`{key}") as caught:
        load_network(edges=path)
    assert caught.value.line == line
    assert len(links(load_network(edges={"file": path, key: lines}))) == 3
    assert len(links(load_network(edges={"file": path, key: 0}))) == 3 + lines


@pytest.mark.parametrize("first", ['"Ana María" O\'Neil', "7 8", "ana 12"])
def test_an_unusual_link_is_kept(write, links, first):
    edges = {"file": write(f"{first}\n{NAMES}"), "header": False}
    assert len(links(load_network(edges=edges))) == 4


@pytest.mark.parametrize(
    "rows",
    [MEETINGS, [(1, 2, 1082040961), (2, 3, 1082155839), (3, 1, 1082414391)]],
    ids=["time first", "time last"],
)
def test_timed_rows_are_not_taken_for_weighted_links(write, rows):
    path = write(text(rows))
    with pytest.raises(InputError, match="`contacts`"):
        load_network(edges=path)
    assert load_network(edges={"file": path, "weight": 3}).links()[2].max() > 1


def test_a_time_in_the_last_column_is_not_taken_for_an_id(write):
    path = write(text((i, j, time) for time, i, j in MEETINGS))
    with pytest.raises(InputError, match="`time: 3`"):
        load_network(contacts=path)
    assert load_network(contacts={"file": path, "time": 3}).ids == [0, 1, 2, 3, 4]


CELLS = [*"123ab", "20", "", "NA", "{}", "{'weight': 2}", "---", "1e+05", "7.0", "true", "²", "-1"]
CELLS += ["10/03/2021", "13/03/2021 10:00", "1082040961", "inf", '"', "#", "1,5", "\u00a0", "Total"]


@settings(max_examples=150)
@given(
    header=st.sampled_from(["", "source,target,weight\n", "i,j,start,end\n", "id,age,risk\n"]),
    rows=st.integers(1, 4).flatmap(
        lambda width: st.lists(
            st.tuples(*[st.sampled_from(CELLS)] * width) | st.just(()), max_size=5
        )
    ),
    separator=st.sampled_from(",; \t"),
    role=st.sampled_from(["edges", "contacts", "nodes"]),
)
def test_any_table_gives_a_network_or_names_its_file(write, header, rows, separator, role):
    lines = "".join(separator.join(row) + "\n" for row in rows)
    path = write(header.replace(",", separator) + lines)
    try:
        outcome = load_network(
            **({"edges": [[1, 2]]} if role == "nodes" else {}), **{role: path}
        ).ids
    except InputError as error:
        outcome = error.path == path
    assert outcome
