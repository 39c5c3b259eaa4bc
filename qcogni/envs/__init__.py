"""Gymnasium environments, with their variables and sub-goals."""
