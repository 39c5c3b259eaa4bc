import os
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def qcogni_home(tmp_path, monkeypatch):
    """No test reads or writes the user's own saved work."""
    monkeypatch.setenv("QCOGNI_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def test_data():
    folder = os.environ.get("QCOGNI_TEST_DATA")
    if not folder:
        pytest.skip("needs the public test files: set QCOGNI_TEST_DATA")
    return Path(folder).resolve()
