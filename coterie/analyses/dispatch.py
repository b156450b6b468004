"""Runs any spec. Workers and the command line both come through here."""

from importlib import import_module
from time import perf_counter

from coterie.analyses.inputs import Inputs
from coterie.progress import Progress
from coterie.results.model import Result
from coterie.specs.jobs import JobSpec


def analyse(spec: JobSpec, inputs: Inputs, progress: Progress) -> Result:
    began = perf_counter()
    result: Result = import_module(f"coterie.analyses.{spec.type}").run(spec, inputs, progress)
    return with_timings(result, {**progress.tracker.timings, "total": perf_counter() - began})


def with_timings(result: Result, seconds: dict[str, float]) -> Result:
    result.summary["timings"] = {stage: round(spent, 6) for stage, spent in seconds.items()}
    return result
