"""Two profiles: quick by default, and long with LYAPUNOV_PROFILE=long. Both are seeded and keep no examples."""

import os

import pytest
from hypothesis import HealthCheck, settings

LONG = os.environ.get("LYAPUNOV_PROFILE") == "long"

for name, examples in (("quick", 20), ("long", 400)):
    settings.register_profile(
        name,
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=[HealthCheck.too_slow],
    )
settings.load_profile("long" if LONG else "quick")


def pytest_configure(config):
    config.addinivalue_line("markers", "long: runs only when the environment has LYAPUNOV_PROFILE=long")


def pytest_runtest_setup(item):
    if item.get_closest_marker("long") and not LONG:
        pytest.skip("runs with LYAPUNOV_PROFILE=long")
