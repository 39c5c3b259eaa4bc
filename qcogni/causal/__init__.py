"""Constraints, structure discovery and Bayesian networks over discrete variables."""
