"""The constraint workbench: the parts of the Causal graph page."""
