"""One step's table of options, and the list of a whole drive's steps."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from qcogni.report.render import render
from qcogni.routing.explain import Step, fold, temperature


def step_table(
    step: Step, more: Mapping[str, Sequence[str]] | None = None, *, pickable: bool = False
) -> Markup:
    """``more`` adds columns: a heading, and a text per option. A ``pickable`` row reports its action."""
    return render(
        "step.html", step=step, more=more or {}, pickable=pickable, temperature=temperature(step.task)
    )


def itinerary(steps: Sequence[Step], *, tables: bool = False) -> Markup:
    """A line per run along one street, which opens into its steps, with their ``tables`` if wanted."""
    return render("itinerary.html", steps=steps, runs=fold(steps), table=step_table if tables else None)
