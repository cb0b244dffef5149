"""Made-up tables of a chosen size, for measuring what a protocol costs."""

from typing import Self

from pydantic import Field, PositiveInt, model_validator

from netsim import Settings
from netsim.sites.site import Site
from netsim.sites.split import MAX_SITES

MAX_ROWS = 10_000_000

_CLUSTERS = 3
_GAP = 10.0
"""Between the clusters' centres in each coordinate, in deviations."""


class Sizes(Settings):
    """Each site has the columns `key` and one coordinate. The joined rows form three clusters."""

    sites: int = Field(2, ge=2, le=MAX_SITES)
    """How many sites there are."""
    shared: PositiveInt | None = None
    """How many values the key has, all held by every site. By default each row has its own."""
    rows: PositiveInt = 100
    """The rows of each site."""

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.shared not in (None, self.rows) and not self.sites <= self.shared < self.rows:
            raise ValueError(f"`shared` must lie between {self.sites} sites and {self.rows} rows")
        if self.sites * self.rows > MAX_ROWS:
            raise ValueError(f"the sites would have more than the limit of {MAX_ROWS:,} rows")
        return self


class Generated(Settings):
    generate: Sizes
    """Made-up tables, in place of files."""

    def build(self, seed: int) -> list[Site]:
        """A value of the key is repeated at one site only. Were it repeated at all of them, the
        join would grow as a power of the number of sites, and not as their product with `rows`."""
        import numpy as np

        sizes, sites = self.generate, []
        values = np.arange(sizes.shared or sizes.rows)
        for number in range(sizes.sites):
            repeated = np.resize(values[number :: sizes.sites], sizes.rows - len(values))
            keys = np.concatenate([values, repeated])
            draws = np.random.default_rng([abs(seed), number])
            columns = {"key": keys, f"x{number + 1}": draws.normal(keys % _CLUSTERS * _GAP)}
            sites.append(Site(f"site{number + 1}", columns))
        return sites
