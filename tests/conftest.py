import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


def _skip_or_fail(requirement):
    """A clone may lack TeX, a browser or the shared files. CI may not, and says so by this variable."""
    if os.environ.get("WORKINGS_SKIP_NO_TEST"):
        pytest.fail(f"{requirement} is missing")
    pytest.skip(f"{requirement} is missing")


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shared():
    """The directory of reference files beside the project."""
    directory = ROOT.parent / "shared"
    return directory if directory.is_dir() else _skip_or_fail("../shared")


@pytest.fixture(scope="session")
def program():
    """Finds a program on the PATH: `program("pdflatex")`."""
    return lambda name: shutil.which(name) or _skip_or_fail(name)
