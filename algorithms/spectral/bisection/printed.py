"""Algorithm 1 of Insausti et al., with the paper's line numbers and none of its faults mended."""

from collections.abc import Sequence
from math import sqrt

import numpy as np

from algorithms.spectral.group import checked
from netsim import Actor, Id
from netsim.parts import Stamped, exchange


class Risk(Stamped, frozen=True):
    risk: float


async def printed_entry(phone: Actor, among: Sequence[Id], δ: float, t0: int) -> float:
    """The phone's entry of C u, which may be infinite or not a number."""
    σ, rng = phone.weights, phone.stream(f"start {phone.round}")
    told = await exchange(phone, Risk(phone.round, δ), among)

    w = {j: -σ[j] / sqrt(δ * told[j].risk) for j in among}  # 4
    own = sum(σ[j] for j in among) / δ  # 5, 7
    y = checked(phone, await phone.iterate(phone.row(own, w), rng.random(), t0))  # 8

    with np.errstate(all="ignore"):
        λn = np.float64(y.value) / y.previous  # 11
        row = phone.row(1 - own / λn, {j: -w[j] / λn for j in among})  # 15, 17
    before = checked(phone, await phone.iterate(row, rng.random(), t0 - 1))  # 18
    x = checked(phone, await phone.iterate(row, before.value, 1))

    β = x.value - x.previous  # 21
    γ = before.value - before.previous  # 22
    with np.errstate(all="ignore"):
        return float(β * (np.float64(γ) / β) ** (t0 - 1))  # 23
