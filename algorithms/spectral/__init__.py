"""Distributed spectral grouping of phones, after Insausti et al., IEEE Access 9, 2021."""

from algorithms.spectral.communities.cells import Border
from algorithms.spectral.group import group_means
from algorithms.spectral.params import Params
from algorithms.spectral.phone import Membership, Phone, Regroup
from algorithms.spectral.protocol import Spectral

__all__ = ["Border", "Membership", "Params", "Phone", "Regroup", "Spectral", "group_means"]
