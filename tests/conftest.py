import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def require():
    """Skip a test whose outside data or program is missing. In CI that is a failure."""

    def require(found, what):
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is missing")
        return found

    return require


@pytest.fixture(scope="session")
def shared_data(require):
    folder = ROOT.parent / "shared" / "data"
    require(folder.is_dir(), "../shared/data")
    return folder


@pytest.fixture(scope="session")
def scenarios():
    return ROOT / "scenarios"
