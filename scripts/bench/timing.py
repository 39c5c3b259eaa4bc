"""Timing, and reporting figures against their targets."""

import statistics
import time
from collections.abc import Callable
from typing import Any

missed: list[str] = []


def seconds(*works: Callable[[], Any], repeats: int = 5) -> list[float]:
    """Each work's median time. They take turns, so that a busy moment falls on all alike."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(repeats):
        for work, taken in zip(works, times, strict=True):
            started = time.perf_counter()
            work()
            taken.append(time.perf_counter() - started)
    return [statistics.median(taken) for taken in times]


def duration(value: float) -> str:
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:,.1f} s"


def report(what: str, figure: str, met: bool | None = None, target: str = "") -> None:
    verdict = "" if met is None else f"{'met' if met else 'MISSED'}: {target}"
    print(f"  {what:62} {figure:44} {verdict}".rstrip(), flush=True)
    if met is False:
        missed.append(what)


def report_ratio(what: str, ours: float, theirs: float, target: float) -> None:
    figure = f"{duration(ours)} against {duration(theirs)}, {theirs / ours:,.1f}x"
    report(what, figure, theirs / ours >= target, f"{target:g}x")
