"""Watch over one download process: pass on its progress, stop it when told or late, and word its failure."""

import json
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from qcogni.errors import InputError

#: Called with a line of text and the share of the current file that has arrived (None if unknown).
Progress = Callable[[str, float | None], None]

_WORKER = Path(__file__).with_name("download_worker.py")
_SERVICES = {"tlc": "TLC's server", "overpass": "The Overpass street server", "geocoder": "The place search"}
_MESSAGES = {
    "403": "{service} refused the request for {what} (403). It may be blocking this network.",
    "403 month": (
        "{service} refused the request for {what} (403). It does so for a month that is not published, "
        "which takes about two months, and when it blocks a network. Try an earlier month."
    ),
    "404": "{service} does not have {what} (404). If you set a mirror, check its address.",
    "406": "{service} did not accept this program's request for {what} (406). Try a mirror.",
    "429": "{service} has had too many requests from this address (429). Wait a minute and try again.",
    "504": "{service} is too busy to send {what} (504). Try again later, or ask for less.",
    "status": "{service} answered the request for {what} with an error ({detail}). Try again later.",
    "partial": "{service} sent only part of {what} ({detail}). Try again, or choose a smaller area.",
    "garbled": "{service} sent something other than {what}: {detail}. Try again later.",
    "stall": "{service} stalled: nothing of {what} came for {stall_s:g} seconds. Try again later.",
    "cut": "{service} broke off the connection before all of {what} had arrived. Try again.",
    "offline": "{service} cannot be reached. Check the network connection.",
    "insecure": "{service} cannot be reached securely: {detail}",
    "oversized": "{service} offered more than {detail} for {what}, which is over the limit.",
    "no place": "No area called {detail!r} was found. Try a fuller name, such as 'Astoria, New York'.",
    "too large": "The area is larger than {detail} km², the limit for a download. Choose a smaller one.",
    "no streets": "OpenStreetMap has no streets to drive in that area.",
    "disk": "The download of {what} could not be saved: {detail}",
    "other": "The download of {what} failed: {detail}",
}


class DownloadError(InputError):
    """A download did not finish. Nothing of it was kept."""


class Cancelled(DownloadError):
    """The user stopped the download."""


@dataclass(frozen=True)
class Watch:
    """What the steps of one fetch share."""

    progress: Progress | None
    cancel: threading.Event | None
    deadline_s: float
    started: float = field(default_factory=time.monotonic)

    def check(self) -> None:
        if self.cancel is not None and self.cancel.is_set():
            raise Cancelled("The download was cancelled.")
        if time.monotonic() - self.started > self.deadline_s:
            raise DownloadError(
                f"The download was stopped at its deadline of {self.deadline_s:g} seconds. "
                "Try again: the files that did finish are kept."
            )

    def report(self, text: str, share: float | None = None) -> None:
        if self.progress is not None:
            self.progress(text, share)


def run_job(job: dict[str, Any], what: str, watch: Watch) -> None:
    """Run ``job`` (see ``download_worker``) to its end, or raise. ``what`` names the thing in messages."""
    watch.check()
    text, share = f"Downloading {what}", None
    failure = {"failure": "other", "service": job["service"], "detail": "its process ended unexpectedly."}
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    # -P keeps this package's modules from shadowing the worker's imports.
    with subprocess.Popen(
        [sys.executable, "-P", _WORKER],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as worker:
        assert worker.stdin is not None
        reader = threading.Thread(target=_forward, args=(worker.stdout, lines), daemon=True)
        reader.start()
        try:
            worker.stdin.write(json.dumps(job).encode() + b"\n")
            worker.stdin.flush()
            while reader.is_alive() or not lines.empty():
                watch.report(text, share)
                reader.join(0.1)
                watch.check()
                while not lines.empty():
                    message = json.loads(lines.get())
                    if "failure" in message:
                        failure = message
                    elif "stage" in message:
                        text = message["stage"]
                    else:
                        text = f"Downloading {what}: {message['done'] / 1e6:,.1f} MB"
                        share = min(message["done"] / message["total"], 1.0) if message["total"] else None
            if worker.wait():
                raise DownloadError(_in_words(failure, job, what))
            watch.report(text, 1.0)
        finally:
            worker.kill()
            reader.join()


def _forward(output: IO[bytes], lines: queue.SimpleQueue[bytes]) -> None:
    for line in output:
        if line.startswith(b"{") and line.endswith(b"\n"):
            lines.put(line)


def _in_words(failure: dict[str, str], job: dict[str, Any], what: str) -> str:
    code, detail = failure["failure"], failure["detail"]
    if code == "status" and detail in _MESSAGES:
        code = "403 month" if detail == "403" and "/trip-data/" in job.get("url", "") else detail
    service = _SERVICES[failure["service"]]
    return _MESSAGES[code].format(service=service, what=what, detail=detail, stall_s=job["stall_s"])
