"""Average consensus with Metropolis weights."""

from collections.abc import Iterator
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np
from pydantic import Field

from netsim import (
    Actor,
    Check,
    InputError,
    Network,
    Next,
    Protocol,
    Run,
    StateMachine,
    state,
)


class Averager(StateMachine):
    class Params(Actor.Params):
        rounds: int = Field(100, ge=0, description="Rounds of averaging, after one to weigh links")

    @state
    async def weigh(self) -> Next:
        degree = len(self.neighbors)
        self.broadcast(degree)
        inbox = await self.receive(int, timeout=1)
        self.shares = {
            sender: 1 / (1 + (theirs if theirs > degree else degree))
            for sender, theirs in zip(inbox.senders, inbox.payloads, strict=True)
        }
        return self.mix

    @state
    async def mix(self) -> Next:
        row = self.row(1 - sum(self.shares.values()), self.shares)
        outcome = await self.iterate(row, float(self.attrs["value"]), self.params.rounds)
        return self.finish(outcome.value)


class Average(Protocol):
    """Every node approaches the mean of the attribute `value` over its component."""

    actor = Averager

    def prepare(self, source: Network, seed: int) -> Network:
        values = source.attrs.get("value", [None] * len(source))
        for id, value in zip(source.ids, values, strict=True):
            if not isinstance(value, Real) or not isfinite(value):
                has = "has no value" if value is None else f"has the value {value!r}"
                raise InputError(
                    f"node {id!r} {has}, but average needs a finite number at every node",
                    remedy="Give the nodes a column or attribute named value.",
                )
        return source

    def check(self, run: Run) -> Iterator[Check]:
        from scipy.sparse import diags_array

        degree = np.diff(run.network.starts)
        mixing = run.network.adjacency()
        mixing.data = 1 / (1 + np.maximum(np.repeat(degree, degree), degree[mixing.indices]))
        mixing += diags_array(1 - mixing.sum(axis=1))
        values = expected = np.array(run.network.attrs["value"], float)
        for _ in range(run.params.rounds):
            expected = mixing @ expected
        error = np.abs(_results(run) - expected).max(initial=0)
        tolerance = 1e-9 * np.abs(values).max(initial=0)
        yield Check(
            "equals the central iteration", error <= tolerance, f"largest error {error:.1e}"
        )

    def measures(self, run: Run) -> dict[str, Any]:
        from scipy.sparse.csgraph import connected_components

        if len(run.results) < len(run.network):
            return {}
        _, component = connected_components(run.network.adjacency(), directed=False)
        values = np.array(run.network.attrs["value"], float)
        means = np.bincount(component, values) / np.bincount(component)
        distance = np.abs(_results(run) - means[component]).max()
        return {"mean": float(values.mean()), "distance_from_mean": float(distance)}


def _results(run: Run) -> np.typing.NDArray[np.float64]:
    return np.array([run.results.get(id, np.nan) for id in run.network.ids])
