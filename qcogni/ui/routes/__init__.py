"""The parts of the Routes page."""
