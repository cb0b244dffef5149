"""Turning a scenario's choices of actors into positions in the network."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from netsim.engine.network import Network
from netsim.engine.node import some
from netsim.engine.streams import stream
from netsim.errors import InputError
from netsim.faults.settings import Choice


class Cast:
    """`key` is always the place in the scenario. It names errors, and keys random choices."""

    def __init__(self, network: Network, seed: int) -> None:
        self.network = network
        self.seed = seed

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {str(id): position for position, id in enumerate(self.network.ids)}

    def position(self, name: str, key: str) -> int:
        if name not in self._positions:
            raise InputError(
                f"{key}: there is no actor {name}",
                remedy=f"The ids are {some(self.network.ids)}.",
            )
        return self._positions[name]

    def choose(
        self, choice: Choice, key: str, eligible: Collection[int] | None = None
    ) -> list[int]:
        """A random choice is among the `eligible` only."""
        chosen = list(range(len(self.network)))
        if choice.ids is not None:
            chosen = sorted({self.position(name, key) for name in choice.ids})
        for name, value in (choice.where or {}).items():
            column = self.network.attrs.get(name)
            if column is None:
                remedy = f"The attributes are {some(self.network.attrs)}."
                raise InputError(f"{key}: there is no attribute {name}", remedy=remedy)
            chosen = [p for p in chosen if column[p] == value or str(column[p]) == str(value)]
            if not chosen:
                remedy = f"Its values are {some(dict.fromkeys(map(str, column)))}."
                raise InputError(f"{key}: no actor chosen has {name} = {value}", remedy=remedy)
        if choice.random is None:
            return chosen
        pool = chosen if eligible is None else [p for p in chosen if p in eligible]
        if choice.random > len(pool):
            raise InputError(
                f"{key}: random is {choice.random}, but only {len(pool)} actors can be chosen",
                remedy="Choose fewer.",
            )
        return sorted(stream(self.seed, key).sample(pool, choice.random))

    def mask(self, choice: Choice, key: str) -> NDArray[np.bool_]:
        mask = np.zeros(len(self.network), bool)
        mask[self.choose(choice, key)] = True
        return mask
