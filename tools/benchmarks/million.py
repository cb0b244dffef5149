"""The memory of one bisection of a million phones. The quick run has 50,000."""

import sys
from collections.abc import Iterator

import numpy as np
from measure import Row, in_child

from netsim import Network, simulate


def rows(quick: bool) -> Iterator[Row]:
    size = 50_000 if quick else 1_000_000
    usage = in_child([sys.executable, __file__, size])
    peak = usage.peak_bytes / 2**30
    name = f"one bisection of {size:,} phones in two communities"
    text = f"{peak:.2f} GiB, {usage.cpu:,.0f} s, {usage.stdout.strip()}"
    yield Row(name, text) if quick else Row(name, text, "8 GiB", peak <= 8)


def two_halves(size):
    """Degree 10: nine random matchings within each half, and one between them."""
    rng, half = np.random.default_rng(1), size // 2
    links = [start + rng.permutation(half).reshape(2, -1) for start in (0, half) for _ in range(9)]
    links.append([np.arange(half), half + rng.permutation(half)])
    pairs = np.sort(np.hstack(links), axis=0)
    return Network.from_links(range(size), *np.divmod(np.unique(pairs[0] * size + pairs[1]), size))


if __name__ == "__main__":
    bisected = simulate(two_halves(int(sys.argv[1])), "spectral", params={"depth": 1})
    print(f"{bisected.rounds} rounds")
