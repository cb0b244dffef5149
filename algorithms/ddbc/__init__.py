"""Density-based clustering of a join that is never made explicit (A. Salim's DDBC)."""

from algorithms.ddbc.protocol import Ddbc

__all__ = ["Ddbc"]
