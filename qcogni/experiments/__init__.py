"""The paper's experiments, their stored results, and a verdict on each of its claims."""
