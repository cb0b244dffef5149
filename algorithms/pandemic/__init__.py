"""Adaptive pandemic control: an epidemic, and the policies by which people restrict contact."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from algorithms.pandemic.policies import Policy, View
    from algorithms.pandemic.protocol import Pandemic

__all__ = ["Pandemic", "Policy", "View"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # Every scenario imports the population source, and few of them need the protocol.
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = "protocol" if name == "Pandemic" else "policies"
        return getattr(import_module(f"{__name__}.{home}"), name)
