import re

import pandas as pd
import pytest
from playwright.sync_api import expect

LAKE = """
import gymnasium as gym
import qcogni

lake = gym.make("FrozenLake-v1", is_slippery=False)
qcogni.register("lake", qcogni.Described(lake, {"beside_goal": lambda cell: cell == 14}, title="My lake"))
"""


@pytest.fixture
def server_env(tmp_path):
    (tmp_path / "lake.py").write_text(LAKE)
    return {"QCOGNI_ENVS": str(tmp_path / "lake.py")}


def test_stop_start_overlay_and_export_with_a_users_own_environment(tab):
    page = tab.open("Training")
    start, stop = (page.locator(f".st-key-{key} button:visible") for key in ("start", "stop"))
    chart = page.get_by_test_id("stVegaLiteChart").first  # during a rerun, the old one is still there
    expect(page.get_by_text("Run 1:")).to_be_visible()  # opened first, it trains with the defaults
    expect(chart).to_contain_text("Best possible")

    page.get_by_text("Slow enough to watch").click()
    tab.settle().get_by_test_id("stSelectbox").get_by_role("combobox").click()
    page.get_by_role("option", name="My lake").click()
    expect(page.get_by_text("Nothing has been trained in My lake yet")).to_be_visible()
    for number in (2, 3):
        start.click()
        expect(page.get_by_text(f"Run {number}:")).to_be_visible()
        tab.settle()
    expect(page.get_by_text("Q-Cogni earns 1.00 points an episode")).to_be_visible()
    page.get_by_text("Seconds", exact=True).click()
    expect(chart).to_contain_text("Seconds of training")
    expect(chart.locator(".mark-line.role-mark path")).to_have_count(4)  # two agents in two runs
    expect(chart.locator(".mark-area path")).to_have_count(4)

    with page.expect_download() as download:
        page.get_by_role("button", name="Episodes as CSV").click()
    episodes = pd.read_csv(download.value.path())
    assert episodes.groupby(["run", "agent", "seed"]).size().tolist() == [500] * 12
    with page.expect_download() as download:
        page.get_by_role("button", name="Scores as CSV").click()
    assert pd.read_csv(download.value.path()).query("agent == 'qcogni'")["mean_return"].tolist() == [1] * 6

    page.get_by_role("spinbutton", name="Episodes").fill("300000")  # minutes of training
    page.keyboard.press("Enter")
    tab.settle()
    start.click()
    expect(page.get_by_text(re.compile(r"Episode [\d,]+ of 300,000"))).to_be_visible()
    tab.settle().get_by_role("radio", name="Steps", exact=True).first.click()
    expect(chart).to_contain_text("Steps (log scale)")
    stop.click()
    expect(page.get_by_test_id("stTable").first).to_contain_text("it was stopped")

    page.reload()
    expect(page.get_by_text("Run 4:")).to_be_visible()
