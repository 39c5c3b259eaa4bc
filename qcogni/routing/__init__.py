"""Shortest paths, the agent's routes, and the reason for each step."""
