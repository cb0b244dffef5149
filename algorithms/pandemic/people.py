"""What the nodes' attributes say of the people: their homes, their risks and their vaccinations."""

from numbers import Real

import numpy as np

from algorithms.pandemic.diary import Floats
from algorithms.pandemic.params import Params
from algorithms.pandemic.population import Ints
from netsim import InputError, Network
from netsim.topology import attribute_name, stream

NEVER = 2**40
"""The day of something that does not happen."""


class People:
    def __init__(self, network: Network, params: Params, seed: int) -> None:
        self.size = size = len(network)
        homes = params.household
        if homes is None or (homes == "household" and homes not in network.attrs):
            self.home = np.arange(size)
        else:
            self.home = classes_of(network, homes, "household")
        self._risk = _risks(network)
        self._plan = plan = params.vaccination
        self.vaccinated_on = np.full(size, NEVER)
        if plan.per_day:
            willing, lot = stream(seed, "vaccination").random((2, size))
            queue = np.lexsort((lot, -self._risk))
            queue = queue[willing[queue] < plan.coverage]
            waits = np.minimum(np.arange(len(queue)) / (plan.per_day * size), NEVER)
            self.vaccinated_on[queue] = plan.start + waits.astype(np.int64)

    def risk(self, day: int | Ints) -> Floats:
        return self._risk * (1 - self._plan.protection * (self.vaccinated_on <= day))

    def susceptibility(self, day: int) -> Floats:
        return 1 - self._plan.blocking * (self.vaccinated_on <= day)


def classes_of(network: Network, attribute: str, key: str) -> Ints:
    """A number for each value of an attribute. A node without a value is a class by itself."""
    values = network.attrs.get(attribute) or network.attrs.get(attribute_name(attribute))
    if values is None:
        raise InputError(
            f"{key}: no node has an attribute {attribute!r}",
            remedy=f"Set `{key}` to one of the attributes ({', '.join(network.attrs) or 'none'}), "
            "or add a node table that has it.",
        )
    numbers: dict[object, int] = {}
    labels = (position if value is None else str(value) for position, value in enumerate(values))
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels])


def _risks(network: Network) -> Floats:
    risks = network.attrs.get("risk") or [None] * len(network)
    for id, risk in zip(network.ids, risks, strict=True):
        if risk is not None and not (isinstance(risk, float | Real) and 0 < float(risk) < np.inf):
            raise InputError(f"node {id!r} has risk {risk!r}", remedy="Give a number above 0.")
    return np.array([1 if risk is None else risk for risk in risks], float)
