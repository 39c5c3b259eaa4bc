"""The parts of the Trips and Project pages."""
