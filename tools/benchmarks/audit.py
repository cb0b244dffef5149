"""What `netsim audit` costs, beside the run that it audits."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measure import Row, in_child


def rows(quick):
    def planted(groups):
        args = {"l": groups, "k": 125, "p_in": 0.07, "p_out": 0.008 / groups}
        attributes = {"risk": {"uniform": [0.1, 1]}}
        topology = {"generator": "planted_partition_graph", "args": args, "attributes": attributes}
        return {"topology": topology, "protocol": {"name": "spectral"}}

    def split(folder, count):
        rng = np.random.default_rng(1)
        points = rng.uniform(-30, 30, (20, 3))[rng.integers(20, size=count)]
        table = np.column_stack([np.arange(count), points + rng.normal(size=points.shape)])
        file = folder / f"{count}.csv"
        np.savetxt(file, table, ["%d", *["%.6f"] * 3], ",", header="id,x,y,z", comments="")
        layout = {"split": file.name, "columns": [["id", column] for column in "xyz"]}
        return {"sites": layout, "protocol": {"name": "ddbc"}}

    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        cases = {"spectral, 250 phones": planted(2), "ddbc, 1,000 rows": split(folder, 1000)}
        if not quick:
            cases["spectral, 5,000 phones"] = planted(40)
            cases["ddbc, 200,000 rows"] = split(folder, 200_000)
        for number, (name, scenario) in enumerate(cases.items()):
            file, out = folder / f"{number}.yaml", folder / f"run{number}"
            file.write_text(json.dumps(scenario), "utf-8")
            run = in_child([sys.executable, "-m", "netsim", "run", file, "--out", out])
            audit = in_child([sys.executable, "-m", "netsim", "audit", out])
            yield Row(
                f"netsim audit, {name}",
                f"{audit.cpu:.1f} s CPU, {audit.peak_bytes / 2**20:,.0f} MiB "
                f"(the run: {run.cpu:.1f} s, {run.peak_bytes / 2**20:,.0f} MiB)",
            )
