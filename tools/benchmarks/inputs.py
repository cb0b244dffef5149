"""Reading large files: from the path to a finished Network, or to a table's numbers.

The yardstick is pandas.read_csv alone, which builds no graph.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from measure import Row, in_child
from pyarrow import csv

NETWORK = (
    "import netsim.tables.formats\nfrom netsim.topology import load_network",
    "load_network(**{kind: path})",
)
SITE = (
    "from netsim.tables import Table, read_table",
    "[column.numbers() for column in read_table(path).columns]",
)
PANDAS = "import pandas", "pandas.read_csv(path, sep=separator, header=header)"
CHILD = """
import json, sys, time
{}
path, kind, separator, header = json.loads(sys.argv[1])
start = time.process_time()
{}
print(time.process_time() - start)
"""


def edges(count: int, rng: np.random.Generator) -> dict[str, object]:
    source, target = rng.integers(count // 10, size=(2, count))
    return {"source": source, "target": target, "weight": rng.integers(1, 10_000, count) / 100}


def named_edges(count: int, rng: np.random.Generator) -> dict[str, object]:
    ends = [pa.array(end).cast(pa.string()) for end in rng.integers(count // 10, size=(2, count))]
    source, target = (pc.binary_join_element_wise("user", end, "-") for end in ends)
    return {"source": source, "target": target}


def contacts(count: int, rng: np.random.Generator) -> dict[str, object]:
    people = count // 100
    first = rng.integers(people, size=count)
    second = (first + rng.integers(1, 20, count)) % people
    return {"t": np.sort(rng.integers(30_000, size=count)) * 20, "i": first, "j": second}


def site(count: int, rng: np.random.Generator) -> dict[str, object]:
    x, y = rng.normal(size=(2, count)).round(6)
    return {"id": np.arange(count), "x": x, "y": y}


CASES = [
    ("weighted edge list", edges, "edges", ",", True, 10_000_000),
    ("edge list with text ids", named_edges, "edges", "\t", True, 10_000_000),
    ("contact file", contacts, "contacts", " ", False, 10_000_000),
    ("site table", site, "site", ",", True, 1_000_000),
]


def measured(program: tuple[str, str], *arguments: object) -> str:
    code = CHILD.format(*program)
    usage = in_child([sys.executable, "-c", code, json.dumps(arguments)])
    return f"{float(usage.stdout):.2f} s CPU, {usage.peak_bytes / 2**20:,.0f} MiB"


def write(case: int, count: int, path: str) -> None:
    _, make, _, separator, has_header, _ = CASES[case]
    options = csv.WriteOptions(include_header=has_header, delimiter=separator, quoting_style="none")
    csv.write_csv(pa.table(make(count, np.random.default_rng(1))), path, options)


def rows(quick: bool) -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        path = str(Path(folder, "table.txt"))
        for case, (name, _, kind, separator, has_header, most) in enumerate(CASES):
            for count in [most // 100] if quick else [most // 10, most]:
                write(case, count, path)
                arguments = path, kind, separator, 0 if has_header else None
                result = measured(SITE if kind == "site" else NETWORK, *arguments)
                result += f" (pandas, parsing only: {measured(PANDAS, *arguments)})"
                yield Row(f"{name}, {count:,} rows", result)
