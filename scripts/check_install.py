"""Install Q-Cogni into a clean environment outside the checkout, make that read-only, and use it.

It runs ``qcogni route``, and opens every page of ``qcogni app`` in Chromium.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

from qcogni.ui.frame import PAGES
from scripts.browser import ROOT, Tab, chromium, serve


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.check_install", description=__doc__)
    parser.add_argument("--python", default=sys.executable, help="the Python to install it for")
    parser.add_argument(
        "--git", action="store_true", help="install the last commit by its git URL, not a wheel"
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        venv = folder / "venv"
        subprocess.run([args.python, "-m", "venv", venv], check=True)
        source = f"git+{ROOT.as_uri()}" if args.git else _wheel(folder)
        subprocess.run([venv / "bin" / "pip", "install", "--quiet", source], check=True)
        subprocess.run(["chmod", "-R", "a-w", venv], check=True)
        installed = set(venv.rglob("*"))
        _use(venv, folder)
        assert set(venv.rglob("*")) == installed, "it wrote into the folder that it is installed in"
    print("The installed copy works.")


def _wheel(folder: Path) -> str:
    """Built from the source archive, so that this is checked too."""
    subprocess.run(
        [sys.executable, "-m", "build", "--outdir", folder / "dist", ROOT],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    return str(next((folder / "dist").glob("*.whl")))


def _use(venv: Path, folder: Path) -> None:
    # File modes do not bind root, so root gives up the right to override them.
    bound = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    qcogni, env = [*bound, str(venv / "bin" / "qcogni")], {"XDG_CACHE_HOME": str(folder / "cache")}
    with serve(folder / "home", [*qcogni, "app"], folder, **env) as server, chromium() as browser:
        sockets = psutil.Process(server.pid).net_connections()
        assert {found.laddr.ip for found in sockets if found.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
        tab = Tab(browser.new_context(), server.url)
        tab.open().get_by_text("matches the shortest route on 185 of 185 trips").wait_for()
        for title in list(PAGES)[1:]:
            assert tab.go(title).get_by_test_id("stAlertContentError").count() == 0, title
        assert not tab.problems, tab.problems
    done = subprocess.run(
        [*qcogni, "route", "--json"], cwd=folder, env=os.environ | env, stdout=subprocess.PIPE, check=True
    )
    assert json.loads(done.stdout)["against"]["dijkstra"]["equal"] == 185


main()
