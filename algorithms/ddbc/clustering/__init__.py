"""Mutual k-nearest-neighbour clustering, the last step of every DDBC exchange."""

from .methods import Clustering, Method, cluster
from .paper import PaperTables
from .spaces import MAX_NORM, Distances, Points

__all__ = ["MAX_NORM", "Clustering", "Distances", "Method", "PaperTables", "Points", "cluster"]
