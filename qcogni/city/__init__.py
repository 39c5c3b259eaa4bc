"""Streets, zones and taxi trips."""
