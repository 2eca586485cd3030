"""Keeps every test, and every kernel that one starts, away from real credentials and catalogues."""

import importlib.util
import os
import tempfile

import pytest


def pytest_configure(config):
    for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "DVR_"))]:
        del os.environ[name]
    no_profile = tempfile.TemporaryDirectory()
    config.add_cleanup(no_profile.cleanup)
    os.environ["ANTHROPIC_CONFIG_DIR"] = no_profile.name
    # Should a test ever forget its loopback server, the call goes nowhere.
    os.environ["ANTHROPIC_BASE_URL"] = "http://127.0.0.1:9"
    os.environ["NO_PROXY"] = "127.0.0.1,localhost"


def pytest_collection_modifyitems(items):
    if importlib.util.find_spec("optiland") is None:
        for item in items:
            if item.path.name.endswith("optiland.ipynb"):
                item.add_marker(pytest.mark.skip(reason="the optiland extra is not installed"))
