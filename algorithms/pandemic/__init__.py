"""Adaptive pandemic control: an epidemic, and the policies by which people restrict contact."""
