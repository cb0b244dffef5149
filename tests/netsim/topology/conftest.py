import pytest


@pytest.fixture(scope="session")
def links():
    """A network's links as {(a, b): weight}."""

    def links(network):
        found = zip(*network.links(), strict=True)
        return {(network.ids[a], network.ids[b]): weight for a, b, weight in found}

    return links


@pytest.fixture(scope="session")
def write(tmp_path_factory):
    folder = tmp_path_factory.mktemp("topology")

    def write(text, name="table.csv"):
        (folder / name).write_text(text, encoding="utf-8")
        return folder / name

    return write
