import pytest
from hypothesis import HealthCheck, settings

from tests.servers import serving

# Seeded, so that a run can be repeated; without a deadline, since a first call compiles kernels.
settings.register_profile(
    "coterie",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("coterie")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """`coterie serve` under default settings, without keys. Tests must not disturb it."""
    with serving(tmp_path_factory.mktemp("server"), workers=2) as running:
        yield running


@pytest.fixture
def api(server):
    with server.api() as client:
        yield client
