"""The files that are made from the journal whenever a sweep stops."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
from pyarrow import parquet

from netsim.engine.failure import from_error
from netsim.figures import Bars, Lines, Scatter
from netsim.protocol import Protocol
from netsim.runs import wording
from netsim.runs.pictures import stored_figure
from netsim.runs.spreadsheet import write_csv
from netsim.runs.storage import whole_file, write_whole
from netsim.sweep.folder import FIGURES, SweepFolder
from netsim.sweep.overview import Overview
from netsim.sweep.rows import Rows
from netsim.sweep.tables import means_table, runs_table

REPORT = "report.html"
PICTURES = "figures"
TABLES = "runs.csv", "runs.parquet", "means.csv"


def remove_exports(folder: Path) -> None:
    """After a kill, a table from an earlier and smaller sweep would pass for this one's."""
    files = map(folder.joinpath, [*TABLES, FIGURES, REPORT])
    for path in [*files, *(folder / PICTURES).glob("[0-9]*-*.png")]:
        path.unlink(missing_ok=True)


def write_exports(
    sweep: SweepFolder, protocols: Mapping[str, type[Protocol]], note: Callable[[str], None]
) -> None:
    rows = sweep.rows()
    runs = runs_table(rows, sweep.manifest)
    with whole_file(sweep.path / "runs.parquet") as file:
        parquet.write_table(runs, file)
    for name, table in ("runs.csv", runs), ("means.csv", means_table(rows, sweep.manifest)):
        with whole_file(sweep.path / name) as file:
            write_csv(table, file)
    if sweep.complete:  # Ctrl-C should not have to wait for pictures.
        figures = list(_own_figures(sweep, protocols, note))
        write_whole(sweep.path / FIGURES, json.dumps(figures).encode())
        _draw(figures, sweep.path / PICTURES)
        write_report(sweep, None)


def _own_figures(
    sweep: SweepFolder, protocols: Mapping[str, type[Protocol]], note: Callable[[str], None]
) -> Iterator[dict[str, Any]]:
    names = [setting.scenario["protocol"]["name"] for setting in sweep.manifest.settings]
    rows = sweep.rows()
    for name, protocol in protocols.items():
        own = Rows((row for row in rows if names[row["setting"] - 1] == name), rows.axes)
        try:
            yield from map(stored_figure, protocol.sweep_figures(own) or ())
        except Exception as error:  # The runs are worth more than their pictures.
            failure = from_error(error, 0)
            note(f"{name}: sweep_figures raised {failure.message}\n{failure.frames}".rstrip())


def _draw(figures: list[dict[str, Any]], folder: Path) -> None:
    charts = [figure for figure in figures if figure["kind"] != "table"]
    for number, chart in enumerate(charts, 1):
        from netsim.report.charts import picture

        folder.mkdir(exist_ok=True)
        words = "-".join(re.findall("[a-z0-9]+", chart["title"].lower()))[:80]
        drawn = picture(msgspec.convert(chart, Lines | Scatter | Bars), "png")
        write_whole(folder / f"{number}-{words}.png", drawn)


def write_report(sweep: SweepFolder, out: str | PathLike[str] | None) -> Path:
    from netsim.report.frame import destination, figures_page

    path, manifest, overview = destination(sweep.path, out), sweep.manifest, Overview(sweep)
    versions = [f"{name} {number}" for name, number in manifest.versions.items()]
    about = {
        "runs": manifest.describe(),
        "varied": manifest.axes,
        "seeds": list(map(str, manifest.seeds)),
    }
    facts = [*wording.facts(about | {"versions": versions}), *overview.facts()]
    figures = [*sweep.figures(), *map(stored_figure, overview.figures())]
    write_whole(path, figures_page(manifest.name, overview.verdict(), sweep.passes, facts, figures))
    return path
