import pytest

from netsim import InputError
from netsim.sites import load_sites


@pytest.fixture
def split(tmp_path):
    path = tmp_path / "all.csv"
    path.write_text("id,side,x,y\n" + "".join(f"p{n},{'lr'[n % 2]},{n},{-n}\n" for n in range(10)))
    return lambda seed=0, **keys: {
        site.name: site.read() for site in load_sites({"split": path, **keys}, seed)
    }


def names(tables):
    return {site: table.names for site, table in tables.items()}


def test_columns_are_shared_out_beside_the_keys(split):
    expected = {"site1": ["id", "side", "x"], "site2": ["id", "y"]}
    assert names(split(columns=2, keys=["id"])) == expected
    assert names(split(columns=[["id", "side", "x"], ["id", "y"]])) == expected


def test_parts_that_share_nothing_get_the_row_number(split):
    tables = split(columns=[["x"], ["y"]])
    assert names(tables) == {"site1": ["row", "x"], "site2": ["row", "y"]}
    assert tables["site2"].column("row").values() == list(range(1, 11))


def test_rows_are_dealt_by_the_seed_and_keep_their_numbers(split):
    def dealt(seed):
        return [table.rows.tolist() for table in split(seed, rows=3).values()]

    assert sorted(row for rows in dealt(1) for row in rows) == list(range(10))
    assert sorted(map(len, dealt(1))) == [3, 3, 4]
    assert dealt(1) == dealt(1) != dealt(2)


def test_a_column_can_name_the_sites(split):
    assert split(rows="side")["r"].column("x").values() == [1, 3, 5, 7, 9]
    assert list(split(rows="side", columns=2)) == ["site1-l", "site1-r", "site2-l", "site2-r"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"columns": 5}, "4 columns can't be shared out among 5 sites"),
        ({"columns": [["x"], []]}, "needs a column"),
        ({"rows": 10**12}, "more than the limit of 1,000 sites"),
        ({"rows": "region"}, "there is no column region"),
    ],
)
def test_impossible_splits_are_refused(split, keys, message):
    with pytest.raises(InputError, match=message):
        split(**keys)
