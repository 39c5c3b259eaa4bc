"""Running experiments, and saving each result as soon as it is there."""

import importlib.util
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from qcogni.errors import InputError
from qcogni.experiments import ablations, discovery, learning, new_york, outside, records, scale, tuning
from qcogni.experiments.own import load_own
from qcogni.experiments.plan import Plan
from qcogni.experiments.records import EXPERIMENTS, Record
from qcogni.study.study import Study
from qcogni.words import listed


class Runner(NamedTuple):
    run: Callable[[Plan], Any]
    quick_seeds: int
    full_seeds: int
    apart: bool = False  #: settings are chosen by it, so its seeds are not the reported ones


RUNNERS = {
    "discovery": Runner(discovery.discovery, 20, 100, apart=True),
    "tuning": Runner(tuning.tune_on_taxi, 10, 10, apart=True),
    "learning": Runner(learning.tabular_learning, 5, 20),
    "deep": Runner(learning.deep_learning, 2, 10),
    "ablations": Runner(ablations.ablations, 5, 20),
    "scale": Runner(scale.scale, 1, 1),
    "new-york": Runner(new_york.new_york, 1, 1),
    "conditions": Runner(discovery.conditions, 1, 1),
    "outside-tuning": Runner(outside.tune_outside, 3, 3, apart=True),
    "outside": Runner(outside.outside, 3, 10),
}


def why_not(name: str) -> str | None:
    """The reason that an experiment cannot run here, if there is one."""
    missing = [module for module in EXPERIMENTS[name].needs if not importlib.util.find_spec(module)]
    return f"it needs {listed(missing)}, from the optional extras" if missing else None


def reproduce(
    study: Study,
    folder: Path,
    tell: Callable[[str, float], None],
    *,
    full: bool = False,
    only: Sequence[str] = (),
) -> tuple[dict[str, Record[Any]], list[str]]:
    """Run the mode's experiments, or ``only`` those named, and write each result into ``folder``.

    Returns the new records, and a sentence on each experiment that had to be left out. One that was named is
    refused instead. ``tell`` gets a message and the share of experiments done; it may raise `Stopped`.
    """
    names = [name for name, about in EXPERIMENTS.items() if (name in only if only else full or about.quick)]
    for name in only:
        if reason := why_not(name):
            raise InputError(f"The experiment {name} cannot run: {reason}.")
    # Bad files, and a folder that cannot be written to, are refused before the wait.
    if "new-york" in names:
        _ = study.street_env
    with records.writing_to(folder), tempfile.TemporaryFile(dir=folder):
        pass
    made: dict[str, Record[Any]] = {}
    known, left_out = records.stored() | load_own(folder)[0], []
    for done, name in enumerate(names):
        runner, title = RUNNERS[name], EXPERIMENTS[name].title
        first = tuning.FIRST_SEED if runner.apart else study.choices.seed
        seeds = list(range(first, first + (runner.full_seeds if full else runner.quick_seeds)))

        def report(message: str, part: float = 0.0, title: str = title, done: int = done) -> None:
            tell(f"{title}: {message}", (done + part) / len(names))

        report("starting")
        started, cpu_started = time.perf_counter(), time.thread_time()
        try:
            if reason := why_not(name):
                raise InputError(f"{reason}.")
            result = runner.run(Plan(full, study, known | made, report, seeds))
        except InputError as error:
            if only:
                raise
            left_out.append(f"{title} was left out: {error}")
            continue
        seconds, cpu_seconds = time.perf_counter() - started, time.thread_time() - cpu_started
        made[name] = records.stamp(result, full=full, seeds=seeds, seconds=seconds, cpu_seconds=cpu_seconds)
        records.save(folder, name, made[name])
    return made, left_out
