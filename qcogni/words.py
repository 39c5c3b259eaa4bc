"""Numbers and lists in words, the same on the pages, in the report and on the command line."""

from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def share(part: float) -> str:
    """A percentage that never rounds to 0% or 100% unless it is exactly that."""
    if 0 < part < 0.001:
        return "<0.1%"
    if 0.999 < part < 1:
        return ">99.9%"
    return f"{part:.1%}".replace(".0%", "%")


def amount(value: float, unit: str = "metres") -> str:
    """A cost. A small one keeps a decimal, so that a difference does not read as none."""
    number = f"{value:,.0f}" if abs(value) >= 10 else f"{value:.1f}".removesuffix(".0")
    return f"{number} {({'metres': 'm', 'seconds': 's'}).get(unit, unit.removesuffix('s') if number == '1' else unit)}"


def listed(items: Iterable[str], joint: str = "and") -> str:
    """As in "a, b and c"."""
    parts = list(items)
    return f" {joint} ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
