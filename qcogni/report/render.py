"""The templates. They escape everything, so street names and notes stay text."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from qcogni.palette import COLOURS
from qcogni.words import amount, counted, share

_FOLDER = Path(__file__).with_name("templates")
#: Styles for the pieces. They follow the dashboard's theme where there is one.
STYLE = (_FOLDER / "pieces.css").read_text(encoding="utf-8")

_TEMPLATES = Environment(
    loader=FileSystemLoader(_FOLDER),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {"amount": amount, "counted": counted, "share": share, "commas": "{:,}".format}
_TEMPLATES.globals["colours"] = COLOURS


def render(template: str, **values: Any) -> Markup:
    return Markup(_TEMPLATES.get_template(template).render(values))
