"""One colour per method, on every page and in every export. Most are of Okabe and Ito's colour-blind-safe set."""

COLOURS = {
    "qcogni": "#D55E00",
    "q-learning": "#009E73",
    "q-learning-long": "#8C9A00",
    "qcogni-printed": "#E69F00",
    "dijkstra": "#2B8CCB",
    "fewest-hops": "#CC79A7",
    "a-star": "#56B4E9",
    "double-dqn": "#CC79A7",
    "ppo": "#56B4E9",
    "optimum": "#808080",
    "taxi": "#F7C500",
    "option": "#8E6BD8",
    "closed": "#E0202A",
}


def rgba(colour: str, alpha: int = 255) -> list[int]:
    """A method's name, or a hex colour, as deck.gl wants it."""
    return [*bytes.fromhex(COLOURS.get(colour, colour)[1:]), alpha]
