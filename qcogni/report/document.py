"""The report: one HTML file with no script, which loads nothing."""

import datetime as dt
import shlex
from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from markupsafe import Markup

from qcogni.agents.settings import ENDINGS
from qcogni.errors import InputError
from qcogni.report import figures
from qcogni.report.render import STYLE, render
from qcogni.report.steps import itinerary
from qcogni.study.data import TripFilter
from qcogni.study.overview import overview
from qcogni.study.replay import replay_trip, showcase
from qcogni.study.runs import AGENT_TITLES, Run
from qcogni.study.study import Study

MOST_TRIPS = 20
_CURVE_STEPS, _CURVE_EPISODES = 4_000_000, 2_000  # the most that a run made for the report may take


def write_report(study: Study, trips: Sequence[int] | None = None, runs: Sequence[Run] = ()) -> str:
    """``trips``, counted from 0, are shown in full. The curves are those of the last of ``runs`` that is not stale."""
    from qcogni.report import charts  # Matplotlib takes a while to import

    env, agent, choices = study.street_env, study.agent(), study.choices
    summary = overview(agent, env)
    trips = showcase(summary.comparison, 3) if trips is None else trips
    if len(trips) > MOST_TRIPS:
        raise InputError(f"A report shows up to {MOST_TRIPS} trips in full, not {len(trips)}.")
    if missing := [trip + 1 for trip in trips if not 0 <= trip < study.trips.kept]:
        raise InputError(f"There is no trip {missing[0]}. They are numbered from 1 to {study.trips.kept:,}.")
    current = [run for run in runs if run.env == "streets" and run.basis == study.basis("streets")]
    episodes = min(_CURVE_EPISODES, _CURVE_STEPS // env.world.step_limit)
    run = (
        current[-1]
        if current
        else Run.prepare(study, "streets", ["qcogni", "q-learning"], episodes).train(study)
    )
    name = study.graph_source("streets")
    source, knowledge, model = study.source(name), study.knowledge(name), study.model("streets")
    return render(
        "report.html",
        style=Markup(STYLE),
        study=study,
        today=dt.date.today(),
        agent=agent,
        ending=ENDINGS[agent.ending or "stopped"],
        summary=summary,
        extra_chart=charts.extra_distance(summary.extra_distance),
        source=source,
        graph=figures.dag(study.structure(name), source),
        shortcuts=model.shortcuts.summary,
        constraints=knowledge.rows(source),
        constraints_file=knowledge.constraints_for(source).to_json(),
        run=run,
        titles=AGENT_TITLES,
        curves=charts.curves(run),
        trips=[_trip(study, trip) for trip in trips],
        settings={"seed": choices.seed, "walk_steps": choices.walk_steps, "discovery": knowledge.method}
        | asdict(choices.settings),
        command=_command(study),
        versions={package: version(package) for package in ("qcogni", "numpy", "numba", "scipy", "pyagrum")},
    )


def _trip(study: Study, trip: int) -> dict[str, object]:
    replay = replay_trip(study, trip)
    rivals = replay.rivals(study, ("dijkstra", "fewest-hops"))
    return {
        "number": trip + 1,
        "replay": replay,
        "rivals": rivals,
        "map": figures.route_map(replay, rivals),
        "steps": itinerary(replay.steps, tables=True),
    }


def _command(study: Study) -> str | None:
    """The command that gives these routes, if flags can say all that was chosen. Folders are left out."""
    choices, data = study.choices, study.choices.data
    method = study.knowledge(study.graph_source("streets")).method
    if (choices.trip_filter, choices.settings, method) != (
        TripFilter(),
        Study().choices.settings,
        "logistic",
    ):
        return None
    words = ["qcogni", "route", "--seed", str(choices.seed), "--steps", str(choices.walk_steps)]
    for flag, paths in (("--map", [data.map]), ("--trips", data.trips), ("--zones", [data.zones])):
        if names := [
            Path(path).name for path in paths if path and not (data.random_trips and flag == "--trips")
        ]:
            words += [flag, *names]
    words += ["--random-trips", str(data.random_trips)] * bool(data.random_trips)
    words += ["--structure-from", choices.graph_from] * (choices.graph_from != "streets")
    return shlex.join([*words, "--constraints", "constraints.json"])
