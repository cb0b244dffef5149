"""All phones' results on one network, gathered by the experimenter."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from algorithms.spectral.phone import Membership
from algorithms.spectral.scores import Codes, codes_of
from netsim import Id, Network


@dataclass(frozen=True)
class Grouping:
    network: Network
    results: Mapping[Id, Membership]

    @property
    def is_complete(self) -> bool:
        """The arrays below exist only if this holds."""
        return 0 < len(self.results) == len(self.network)

    @cached_property
    def members(self) -> Sequence[Membership]:
        return [self.results[id] for id in self.network.ids]

    @cached_property
    def groups(self) -> Codes:
        return codes_of(member.group for member in self.members)

    @cached_property
    def present(self) -> NDArray[np.bool_]:
        """In a period, who had any contact. Otherwise everyone."""
        if "period" not in self.network.notes:
            return np.ones(len(self.network), bool)
        return np.diff(self.network.starts) > 0

    @cached_property
    def sizes(self) -> list[int]:
        """Of the groups of those present, largest first."""
        counts = np.unique(self.groups[self.present], return_counts=True)[1]
        return sorted(counts.tolist(), reverse=True)
