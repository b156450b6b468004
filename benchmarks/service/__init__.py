"""The running service, measured through HTTP. Start with `python -m benchmarks.service`."""
