import pytest

from netsim.tables import Reading, read_table


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Read text or bytes as if from a file."""
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def read(content, expect=(), **keys):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, Reading(**keys), expect=expect)

    return read


@pytest.fixture(scope="session")
def cells():
    def cells(table):
        columns = (column.text.to_pylist() for column in table.columns)
        return [list(row) for row in zip(*columns, strict=True)]

    return cells
