from hypothesis import HealthCheck, settings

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
