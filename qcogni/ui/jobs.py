"""Work that runs in a thread, so that the page stays responsive."""

import logging
import os
import sys
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from qcogni.errors import InputError

T = TypeVar("T")
_LOOK_EVERY_S = 2.0
_LOOKS_AFTER_CLOSE = 5  # a tab whose connection drops for a moment keeps its job


class Job(Generic[T]):
    """Starts ``work(job)`` at once. Keep the job in the session state, and poll it from a fragment.

    ``work`` should end soon after ``job.stop`` is set, by the user or because the tab was closed.
    """

    def __init__(self, work: Callable[["Job[T]"], T]) -> None:
        self.stop, self.done = threading.Event(), threading.Event()
        self.message, self.fraction = "", 0.0
        self.result: T | None = None
        self.error: str | None = None
        threading.Thread(target=self._run, args=(work,), daemon=True, name="qcogni-job").start()
        if runtime.exists() and (context := get_script_run_ctx()):
            threading.Thread(target=self._watch, args=(context.session_id,), daemon=True).start()

    def report(self, message: str, fraction: float | None = None) -> None:
        self.message, self.fraction = message, self.fraction if fraction is None else fraction

    def _run(self, work: Callable[["Job[T]"], T]) -> None:
        if sys.platform == "linux":  # where a thread has its own priority, let pages go first
            os.nice(10)
        try:
            self.result = work(self)
        except InputError as error:
            self.error = str(error)
        except Exception as error:
            logging.getLogger(__name__).exception("A background job failed")
            self.error = f"Something went wrong ({type(error).__name__}). The terminal has the details."
        finally:
            self.done.set()

    def _watch(self, session: str) -> None:
        absent = 0
        while not self.done.wait(_LOOK_EVERY_S) and runtime.exists():
            absent = 0 if runtime.get_instance().is_active_session(session) else absent + 1
            if absent >= _LOOKS_AFTER_CLOSE:
                self.stop.set()
