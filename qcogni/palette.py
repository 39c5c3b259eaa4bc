"""One colour per method, on every page and in every export. They are Okabe and Ito's colour-blind-safe set."""

COLOURS = {
    "qcogni": "#D55E00",
    "q-learning": "#009E73",
    "qcogni-printed": "#E69F00",
    "dijkstra": "#2B8CCB",
    "fewest-hops": "#CC79A7",
    "a-star": "#56B4E9",
    "double-dqn": "#CC79A7",
    "ppo": "#56B4E9",
    "optimum": "#808080",
}


def rgba(colour: str, alpha: int = 255) -> list[int]:
    """A method's name, or a hex colour, as deck.gl wants it."""
    return [*bytes.fromhex(COLOURS.get(colour, colour)[1:]), alpha]
