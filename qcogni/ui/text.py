"""Text on its way to a page."""

import re


def plain(text: object) -> str:
    """Escape Markdown, so that a file name, street name or note shows as it is and loads nothing."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", str(text)).replace("\\:", "\\:\u2060")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def share(part: float) -> str:
    """A percentage that never rounds to 0% or 100% unless it is exactly that."""
    if 0 < part < 0.001:
        return "<0.1%"
    if 0.999 < part < 1:
        return ">99.9%"
    return f"{part:.1%}".replace(".0%", "%")
