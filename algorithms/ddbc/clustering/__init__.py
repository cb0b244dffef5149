"""Mutual k-nearest-neighbour clustering, the last step of every DDBC exchange."""

from algorithms.ddbc.clustering.methods import Clustering, Method, cluster, require_feasible
from algorithms.ddbc.clustering.paper import PaperTables
from algorithms.ddbc.clustering.spaces import MAX_NORM, Distances, Points

__all__ = [
    "MAX_NORM",
    "Clustering",
    "Distances",
    "Method",
    "PaperTables",
    "Points",
    "cluster",
    "require_feasible",
]
