"""The only code that uses the network. It runs as a process of its own, so that it can always be stopped.

OSMnx retries a busy server without limit, and changes settings and name resolution for its whole process.

The job is one line of JSON on standard input, and the worker ends when that pipe closes. Each line of
standard output is JSON: ``{"done": bytes, "total": bytes}``, ``{"stage": text}``, or, last,
``{"failure": code, "service": name, "detail": text}``. The worker imports nothing from ``qcogni``.
"""

import json
import os
import sys
import threading
from pathlib import Path
from typing import Any

import requests
from urllib3.exceptions import ReadTimeoutError

USER_AGENT = "Q-Cogni (taxi routing research dashboard)"


class Failure(Exception):
    """The arguments are a code that the parent has words for, and a detail."""


def say(**message: object) -> None:
    print(json.dumps(message), flush=True)


def check_status(response: requests.Response, **_: Any) -> None:
    if not response.is_redirect and response.status_code != 200:
        raise Failure("status", response.status_code)


def check_json(response: requests.Response, **_: Any) -> None:
    """A ``requests`` hook. It raises before OSMnx can retry, or accept a partial reply."""
    if response.is_redirect:
        return
    check_status(response)
    try:
        reply = response.json()
    except requests.JSONDecodeError:
        raise Failure("garbled", "it is not complete JSON") from None
    if isinstance(reply, dict) and reply.get("remark"):
        raise Failure("partial", reply["remark"])


def download_file(job: dict[str, Any]) -> None:
    headers = {"User-Agent": USER_AGENT, "Accept-Encoding": "identity"}
    with requests.get(job["url"], headers=headers, stream=True, timeout=job["stall_s"]) as response:
        check_status(response)
        total, done = int(response.headers.get("Content-Length", 0)), 0
        with Path(job["target"]).open("wb") as target:
            for chunk in response.iter_content(1 << 18):
                done += target.write(chunk)
                if max(done, total) > job["max_bytes"]:
                    raise Failure("oversized", f"{job['max_bytes'] / 1e6:,.0f} MB")
                say(done=done, total=total)


def download_streets(job: dict[str, Any]) -> None:
    import osmnx
    import shapely
    from osmnx._errors import InsufficientResponseError

    settings = osmnx.settings
    settings.overpass_url, settings.nominatim_url = job["overpass_url"], job["geocoder_url"]
    settings.http_user_agent = settings.http_referer = USER_AGENT
    settings.requests_timeout = job["stall_s"]
    settings.requests_kwargs = {"hooks": {"response": check_json}}
    settings.use_cache = settings.overpass_rate_limit = False
    settings.doh_url_template = None

    if job["place"]:
        job["service"] = "geocoder"
        say(stage="Looking up the place")
        try:
            area = osmnx.geocode_to_gdf(job["place"]).union_all()
        except (InsufficientResponseError, TypeError):  # TypeError: the results are all points or lines
            raise Failure("no place", job["place"]) from None
        job["service"] = "overpass"
    else:
        area = shapely.from_wkt(job["outline"])
    area = shapely.make_valid(area, method="structure", keep_collapsed=False)
    if area.area > 10 or osmnx.projection.project_geometry(area)[0].area > job["max_km2"] * 1e6:
        raise Failure("too large", f"{job['max_km2']:,}")

    say(stage="Waiting for OpenStreetMap's streets")
    try:
        graph = osmnx.graph_from_polygon(area, network_type="drive", retain_all=True)
    except ValueError as error:
        if isinstance(error, InsufficientResponseError) or "no graph nodes" in str(error):
            raise Failure("no streets", "") from None
        raise
    graph.graph["name"] = job["name"]
    graph.graph["attribution"] = "© OpenStreetMap contributors, https://www.openstreetmap.org/copyright"
    osmnx.save_graphml(graph, job["target"])


def failure_code(error: Exception) -> str:
    if isinstance(error, requests.ReadTimeout) or any(isinstance(a, ReadTimeoutError) for a in error.args):
        return "stall"
    if isinstance(error, requests.exceptions.ChunkedEncodingError) or "Connection aborted" in str(error):
        return "cut"
    if isinstance(error, requests.exceptions.SSLError):
        return "insecure"
    if isinstance(error, requests.ConnectionError):
        return "offline"
    if isinstance(error, OSError) and not isinstance(error, requests.RequestException):
        return "disk"
    return "other"


def end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


def main() -> None:
    job = json.loads(sys.stdin.readline())
    threading.Thread(target=end_with_parent, daemon=True).start()
    try:
        (download_file if job["service"] == "tlc" else download_streets)(job)
    except Exception as error:
        code, detail = error.args if isinstance(error, Failure) else (failure_code(error), error)
        say(failure=code, service=job["service"], detail=str(detail)[:200])
        sys.exit(1)


if __name__ == "__main__":
    main()
