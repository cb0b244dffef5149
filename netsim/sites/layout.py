"""The scenario's `sites` key: a list of sites, one table to split, or tables to generate."""

from typing import Any

from pydantic import ConfigDict, RootModel, TypeAdapter, ValidationInfo, field_validator

from netsim.sites.generated import Generated
from netsim.sites.site import Site, validated
from netsim.sites.source import Listed
from netsim.sites.split import MAX_SITES, Split


class Sites(RootModel[list[Listed] | Split | Generated]):
    """The tables that the actors hold: a list of sites, or one table to split among them."""

    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    @field_validator("root", mode="wrap")
    @classmethod
    def _by_shape(cls, value: Any, _: Any, info: ValidationInfo) -> Any:
        # The union would report every mistake once for each of its shapes.
        if isinstance(value, dict):
            shape = Generated if "generate" in value else Split
            return shape.model_validate(value, context=info.context)
        sites = TypeAdapter(list[Listed]).validate_python(value, context=info.context)
        if not 0 < len(sites) <= MAX_SITES:
            raise ValueError(f"list between 1 and {MAX_SITES:,} sites")
        names = [site.name for site in sites]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two sites are called {repeated[0]}; give each its own name")
        return sites

    def build(self, seed: int) -> list[Site]:
        if isinstance(self.root, Split | Generated):
            return self.root.build(seed)
        return [Site.of(source) for source in self.root]


def load_sites(sites: list[dict[str, Any]] | dict[str, Any], seed: int = 0) -> list[Site]:
    """Sites from what a scenario's `sites` key would hold."""
    return validated(Sites, sites).build(seed)
