"""Fixtures that every test module may use."""

from pathlib import Path

# On a new machine ArviZ writes a file as it is imported, and two processes that do so at once can
# fail. Imported here, it has done so before any worker starts.
import arviz  # noqa: F401
import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
    database=None,
    max_examples=15,
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data beside the checkout. Tests that use it skip without it."""
    if not SHARED.is_dir():
        pytest.skip("the reference data is not beside this checkout")
    return SHARED


@pytest.fixture(scope="session")
def dataset(shared):
    """Load a reference data set by its file's name, as (X, y)."""

    def load(name):
        path = shared / "data" / name
        if path.suffix == ".npz":
            with np.load(path) as arrays:
                return arrays["X"], arrays["y"]
        table = pd.read_csv(path)
        return table.drop(columns="y"), table["y"]

    return load


@pytest.fixture
def rng():
    return np.random.default_rng(0)
