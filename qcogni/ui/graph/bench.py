"""One tab's work on one source's graph: the edits that wait, their history, and slow results in the background."""

import itertools
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import streamlit as st

from qcogni.causal.network import Network
from qcogni.causal.structure import Structure
from qcogni.errors import InputError
from qcogni.study import edits
from qcogni.study.edits import Edit, History
from qcogni.study.knowledge import Knowledge
from qcogni.ui import session
from qcogni.ui.frame import working
from qcogni.ui.jobs import Job

T = TypeVar("T")
_MOST_RESULTS = 32
_POLL_S = 0.3


@dataclass
class _Kept:
    """What outlasts one run of the page."""

    history: History
    stored: Knowledge  #: what this page last found in the session's choices, or put there
    waiting: list[Callable[[History], History]] = field(default_factory=list)
    refusal: InputError | None = None
    jobs: dict[Hashable, Job[Any]] = field(default_factory=dict)


class Bench:
    """Made anew on each run of the page. Widgets only ask for edits; the next run checks and makes them."""

    def __init__(self, name: str) -> None:
        self.name, self.study = name, session.study()
        with working("Gathering the data."):
            self.source = self.study.source(name)
        saved = self.study.knowledge(name)
        kept: _Kept | None = st.session_state.get(f"bench of {name}")
        if not kept or saved not in (kept.stored, kept.history.knowledge):  # a project was opened
            kept = st.session_state[f"bench of {name}"] = _Kept(History.starting_at(saved), saved)
        self._kept = kept
        self._wanted: set[Hashable] = set()
        self._running: list[Job[Any]] = []
        # A newer click can end this run at any Streamlit call. Each step leaves what the next run needs.
        while kept.waiting:
            with working("Refitting the graph."):
                self._take(kept.waiting[0])
        self.history, self.refusal, self.knowledge = kept.history, kept.refusal, kept.history.knowledge
        if self.knowledge != saved:
            session.update(knowledge=session.choices().knowledge | {name: self.knowledge})
        self.study, kept.stored = session.study(), self.knowledge
        self.constraints = self.knowledge.constraints_for(self.source)

    def ask(self, make: Callable[..., Edit], *arguments: Any) -> None:
        """For callbacks: do the edit ``make(knowledge, source, *arguments)``."""
        self.step(lambda history: history.do(make(history.knowledge, self.source, *arguments)))

    def do(self, edit: Edit) -> None:
        self.step(lambda history: history.do(edit))

    def step(self, step: Callable[[History], History]) -> None:
        self._kept.waiting.append(step)
        for job in self._kept.jobs.values():  # they would slow the refit, and are probably out of date
            if not job.done.is_set():
                job.stop.set()

    def bind(self, what: str, value: Any, store: Callable[[Any], object]) -> dict[str, Any]:
        """`session.bind`, with a widget of its own for each source."""
        return session.bind(f"{what} of {self.name}", value, store)

    def dismiss(self) -> None:
        self._kept.refusal = None

    @cached_property
    def structure(self) -> Structure:
        return self.knowledge.structure(self.source)

    @cached_property
    def network(self) -> Network:
        return Network(self.structure, self.source.patterns)

    @cached_property
    def before(self) -> Structure | None:
        """The graph before the last edit. There is none if, say, it needed an engine that is not installed."""
        try:
            return self.history.last.knowledge.structure(self.source) if self.history.last else None
        except InputError:
            return None

    def finished(self, key: Hashable) -> Job[Any] | None:
        """The job that `job` started for ``key``, if it has ended."""
        job = self._kept.jobs.get(key)
        return job if job and job.done.is_set() and not job.stop.is_set() else None

    def job(self, key: Hashable, work: Callable[[Job[T]], T]) -> Job[T]:
        """Start ``work`` unless it was started for ``key`` already."""
        jobs = self._kept.jobs
        job = jobs.pop(key, None)
        jobs[key] = job = Job(work) if not job or job.stop.is_set() else job
        self._wanted.add(key)
        return job

    def await_(self, job: Job[Any]) -> None:
        """Have the page run again once ``job`` has ended."""
        self._running.append(job)

    def close(self) -> None:
        """End of the run: stop the jobs that an edit has overtaken, and watch those that are awaited."""
        jobs = self._kept.jobs
        for age, key in enumerate(reversed(list(jobs))):
            if key not in self._wanted and (age >= _MOST_RESULTS or not jobs[key].done.is_set()):
                jobs.pop(key).stop.set()
        # The fragment is always there, because the browser can ask for it once more after the last job.
        st.fragment(_watch, run_every=_POLL_S if self._running else None)(self._running, itertools.count())

    def _take(self, step: Callable[[History], History]) -> None:
        kept, before = self._kept, self._kept.history
        outcome: tuple[History, InputError | None]
        try:
            after = step(before)
            edits.check(after.done[-1], before.knowledge, self.source)
            outcome = after, None
        except InputError as error:
            outcome = before, error
        # A newer run may have overtaken this one during a slow fit, and taken the step itself.
        if kept.history is before and kept.waiting[:1] == [step]:
            del kept.waiting[0]
            kept.history, kept.refusal = outcome


def _watch(jobs: list[Job[Any]], looks: Iterator[int]) -> None:
    """The first look is part of the page's own run. Rerunning then would hold back what it has drawn."""
    if next(looks) and any(job.done.is_set() for job in jobs):
        st.rerun()
