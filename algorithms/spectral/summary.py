"""What the summary and the report say of a run."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from algorithms.spectral.grouping import Grouping
from algorithms.spectral.params import Params
from algorithms.spectral.periods import stability
from algorithms.spectral.scores import adjusted_rand_index, codes_of, conductance, modularity
from netsim import Event
from netsim.figures import Bars, Figure, Lines, Series

_MOST_CURVES = 8
_MOST_BARS = 50


def measures_of(grouping: Grouping, params: Params) -> dict[str, Any]:
    network, sizes = grouping.network, grouping.sizes
    stages = {"": grouping.groups}
    if params.grouping == "communities":
        stages["_before_moves"] = codes_of(member.before_moves for member in grouping.members)
    measures: dict[str, Any] = {
        "groups": len(sizes),
        "smallest_group": sizes[-1],
        "largest_group": sizes[0],
    }
    for name, score in ("modularity", modularity), ("conductance", conductance):
        measures |= {name + stage: score(network, groups) for stage, groups in stages.items()}
    if params.compare:
        known = network.attrs[params.compare]
        scored = grouping.present & np.array([label is not None for label in known])
        truth = codes_of(map(str, known))[scored]
        for stage, groups in stages.items():
            measures["ari" + stage] = adjusted_rand_index(truth, groups[scored])
    measures["exposed_phones"] = sum(member.exposed for member in grouping.members)
    return measures | {"group_sizes": sizes}


def measures_of_periods(groupings: Sequence[Grouping], params: Params) -> dict[str, Any]:
    each = [measures_of(grouping, params) for grouping in groupings]
    averaged = [name for name in ("groups", "modularity", "conductance", "ari") if name in each[0]]
    exposed = {id for g in groupings for id, member in g.results.items() if member.exposed}
    return {
        **{f"mean_{name}": fmean(measures[name] for measures in each) for name in averaged},
        **stability(groupings),
        "exposed_phones": len(exposed),
        "by_period": [
            {"period": g.network.notes["period"], "present": int(g.present.sum()), **measures}
            for g, measures in zip(groupings, each, strict=True)
        ],
    }


def convergence(logged: Sequence[Event]) -> Iterator[Figure]:
    """From what the roots logged."""
    tests, splits = defaultdict(list), []
    for event in logged:
        if event.name == "test":
            tests[event.fields["size"], event.fields["group"]].append(event)
        elif event.name == "split":
            splits.append(event)
    if tests:
        yield Lines(
            title="Convergence",
            caption="The residual of the Fiedler vector at each stop test, in the largest splits.",
            x_label="round",
            y_label="residual / λ2",
            log_y=True,
            series=[
                Series(
                    f"{size:,} phones",
                    [test.round for test in tests[size, label]],
                    [max(test.fields["residual"], 1e-17) for test in tests[size, label]],
                )
                for size, label in sorted(tests, reverse=True)[:_MOST_CURVES]
            ],
        )
    if splits:
        yield _settling(splits)


def _settling(splits: Sequence[Event]) -> Figure:
    rounds = [0, *(split.round for split in splits)]
    sizes = np.array([split.fields["size"] for split in splits])
    is_final = np.array([split.fields["parts"] == 1 for split in splits])
    curves = {
        "in groups that are final": np.cumsum(np.append(0, sizes * is_final)),
        "in the largest open group": np.maximum.accumulate(np.append(sizes, 0)[::-1])[::-1],
    }
    return Lines(
        title="Convergence",
        caption="A group is open until it is split, or the stop rule finds it final. "
        "Phones that a split leaves alone are not counted. The local moves follow.",
        x_label="round",
        y_label="phones",
        series=[
            Series(name, np.repeat(rounds, 2)[1:], np.repeat(phones, 2)[:-1])
            for name, phones in curves.items()
        ],
    )


def periods_figure(groupings: Sequence[Grouping]) -> Figure:
    periods = [grouping.network.notes["period"] for grouping in groupings]
    return Lines(
        title="Groups by period",
        caption="Only people with a contact in the period are counted.",
        x_label="period",
        y_label="count",
        series=[
            Series("people present", periods, [sum(g.sizes) for g in groupings]),
            Series("in the largest group", periods, [g.sizes[0] for g in groupings]),
            Series("groups", periods, [len(g.sizes) for g in groupings]),
        ],
    )


def sizes_figure(grouping: Grouping) -> Figure:
    sizes, count = grouping.sizes[:_MOST_BARS], len(grouping.sizes)
    return Bars(
        title="Group sizes",
        caption=f"The {_MOST_BARS} largest of {count:,} groups." if count > _MOST_BARS else "",
        x_label="group, by size",
        y_label="phones",
        labels=[str(rank) for rank in range(1, len(sizes) + 1)],
        values=sizes,
    )
