"""A whole epidemic with monthly regrouping, beside one cold grouping of the same graph."""

from collections.abc import Iterator

from measure import Row, timed

from netsim import simulate
from netsim.topology import load_network

DAYS = 240


def rows(quick: bool) -> Iterator[Row]:
    people = 500 if quick else 4000
    keys = {"people": people, "districts": people // 125, "communities": people // 125}
    network = load_network(1, population=keys | {"movers": 0.05})
    params = {"days": DAYS, "vaccination": {"start": 60, "per_day": 0.003}}
    simulate(load_network(population={"people": 50}), "pandemic", params={"days": 1})  # imports

    cold = timed(lambda: simulate(network.periods[0], "spectral", seed=1, check=False))
    yield Row(f"one cold grouping of {people:,} people", f"{cold.cpu:.1f} s")
    whole = timed(lambda: simulate(network, "pandemic", params=params, seed=1))
    ratio = whole.cpu / cold.cpu
    yield Row(
        f"{DAYS} days, counting daily and regrouping monthly",
        f"{whole.cpu:.1f} s, {ratio:.1f} cold groupings",
        "" if quick else "at most 10",
        None if quick else ratio <= 10,
    )
    measures = whole.result.protocol.measures(whole.result)
    yield Row(
        "rounds of a regrouping from the last result",
        "{rounds_per_regrouping:.0f}, against {rounds_of_first_grouping} cold".format(**measures),
    )
    yield Row(
        "traffic per phone and day",
        "{messages_per_phone_day:.1f} messages, {bytes_per_phone_day:.0f} bytes".format(**measures),
    )
    for size in people, 10 * people:
        larger = load_network(1, population={"people": size})
        run = timed(lambda on=larger: simulate(on, "pandemic", params={"policy": "districts"}))
        yield Row(f"{DAYS} days of {size:,} people under an authority", f"{run.cpu:.2f} s")
