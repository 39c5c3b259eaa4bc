"""Text on its way to a page."""

import re


def plain(text: object) -> str:
    """Escape Markdown, so that a file name, street name or note shows as it is and loads nothing."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", str(text)).replace("\\:", "\\:\u2060")
