"""A user's own results, which may be damaged or come from another version."""

from pathlib import Path
from typing import Any

from qcogni.experiments import records
from qcogni.experiments.claims import claims
from qcogni.experiments.records import Record
from qcogni.experiments.sections import SECTIONS, provenance


def load_own(folder: Path) -> tuple[dict[str, Record[Any]], list[str]]:
    """The records in ``folder`` that can be shown, and a sentence on each that cannot."""
    (found, problems), stored = records.load(folder), records.stored()
    for name in list(found):
        known = stored | {name: found[name]}
        try:
            claims(known), provenance(known, name), [build(known) for build in SECTIONS.values()]
        except (LookupError, ValueError, ArithmeticError, TypeError):
            problems.append(records.unreadable(folder, name, "part of it is missing"))
            del found[name]
    return found, problems
