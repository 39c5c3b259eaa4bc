"""Text on its way to a page."""

import re

from qcogni.words import counted, share

__all__ = ["counted", "plain", "share"]


def plain(text: object) -> str:
    """Escape Markdown, so that a file name, street name or note shows as it is and loads nothing."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", str(text)).replace("\\:", "\\:\u2060")
