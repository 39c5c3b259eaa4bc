"""The taxis' true causal graph."""

TRUE_EDGES = {
    ("at_pickup", "picked_up"),
    ("pickup", "picked_up"),
    ("at_destination", "delivered"),
    ("carrying", "delivered"),
    ("dropoff", "delivered"),
}
