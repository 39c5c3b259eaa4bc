"""``qcogni app``."""

import runpy
import sys
from collections.abc import Sequence

from qcogni.files import DASHBOARD


def launch(flags: Sequence[str]) -> int:
    """Become ``streamlit run app.py``. Streamlit reads the safe defaults from ``.streamlit`` beside that file."""

    sys.argv = ["streamlit", "run", str(DASHBOARD / "app.py"), *flags]
    runpy.run_module("streamlit", run_name="__main__")
    return 0
