import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

from netsim import InputError
from netsim.sites import Site, Sites, load_sites

COLUMNS = {"id": ["007", "7", "Ana María"], "x": [1.5, 2.0, None]}


def content(site):
    return {column.name: column.values() for column in site.read().columns}


@pytest.fixture
def people(tmp_path):
    path = tmp_path / "people.csv"
    path.write_text("id,x\n007,1.5\n7,2\nAna María,\n", encoding="utf-8")
    return path


def test_every_kind_of_file_gives_the_same_table(people, tmp_path):
    (tmp_path / "a.tsv").write_bytes(people.read_bytes().replace(b",", b"\t"))
    parquet.write_table(pa.table(COLUMNS), tmp_path / "a.parquet")
    book = openpyxl.Workbook()
    for row in [list(COLUMNS), *zip(*COLUMNS.values(), strict=True)]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    for table in people, *tmp_path.glob("a.*"), COLUMNS, pa.table(COLUMNS):
        assert content(Site("a", table)) == COLUMNS


def test_a_data_frame_comes_without_its_index():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"x": [1, 2, 3, 4]}).iloc[[2, 0, 3]]
    assert content(Site("a", frame)) == {"x": [3, 1, 4]}


def test_rename_ignore_and_where_use_the_old_names(people):
    site = Site("a", people, rename={"ID": "patient"}, ignore=["x"], where={"x": {"min": 2}})
    assert content(site) == {"patient": [7]}
    assert site.read().rows.tolist() == [1]
    assert site.read().notes["ignored_columns"] == ["x"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"rename": {"x": "Id"}}, "two columns have the same name: id and Id"),
        ({"ignore": ["y"]}, "there is no column y; the columns are id, x"),
        ({"ignore": ["x", "id"]}, "no column is left"),
        ({"query": "select 1"}, "needs a `database`"),
        ({"tabel": "a"}, "sites.tabel"),
    ],
)
def test_bad_keys_are_named(people, keys, message):
    with pytest.raises(InputError, match=message):
        Site("a", people, **keys).read()


def test_ragged_columns_are_refused():
    with pytest.raises(InputError, match="site a: the data is no table"):
        Site("a", {"x": [1], "y": [1, 2]}).read()


def test_listed_sites_open_nothing_and_record_their_files(people):
    context = {"folder": people.parent, "inputs": []}
    sites = Sites.model_validate([{"name": "a", "table": "people.csv"}], context=context)
    assert context["inputs"] == [people]
    assert Sites.model_validate(sites.model_dump(mode="json")) == sites
    (site,) = sites.build(seed=0)
    people.write_text("id\nlater\n")
    assert content(site) == {"id": ["later"]}


@pytest.mark.parametrize(
    ("sites", "message"),
    [
        ([], "list between 1 and 1,000 sites"),
        ([{"name": "a"}], "either `table` or `query`"),
        ([{"name": "a", "table": "gone.csv"}], "sites.0.table: there is no file"),
        ([{"name": "a", "table": "t", "database": "mysql://h/d"}], "must be a SQLite file"),
        ([{"name": "a", "table": __file__}] * 2, "two sites are called a"),
        ({"rows": 2}, "one table to cut"),
        ("people.csv", "valid list"),
    ],
)
def test_bad_layouts_are_named(sites, message):
    with pytest.raises(InputError, match=message):
        load_sites(sites)


def test_the_digest_follows_the_content():
    tables = [
        COLUMNS,
        {**COLUMNS, "x": [1.5, 2.0, 0]},
        {**COLUMNS, "id": ["00", "77", "Ana María"]},
    ]
    assert len({Site("a", table).content_digest() for table in tables}) == 3
    longer = pa.table({name: [cells[0], *cells] for name, cells in COLUMNS.items()})
    assert Site("b", longer[1:]).content_digest() == Site("a", COLUMNS).content_digest()
