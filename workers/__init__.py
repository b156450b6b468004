"""Celery workers: they claim jobs from the store, run them, and store the results."""
