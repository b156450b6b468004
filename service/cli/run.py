def run() -> None:
    """Run one job."""
