"""What a ticket sets off: claim a task, run it, store the outcome, and look for the next."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from threading import Event
from time import perf_counter
from typing import Any, TypeVar

import msgspec
from tenacity import Retrying, retry_if_exception_type, wait_fixed

from coterie.analyses import sweep
from coterie.analyses.dispatch import analyse, with_timings
from coterie.analyses.inputs import Inputs, Previous
from coterie.errors import CoterieError, UnavailableError
from coterie.logs import log
from coterie.progress import Progress, StoppedError
from coterie.results.model import Result
from coterie.specs.jobs import SweepJob, parse_job
from coterie.store.graphs import load_graph
from coterie.store.leases import Lease, Worker
from coterie.store.results import load_result
from workers.watchdog import out_of_memory, watched

Answer = TypeVar("Answer")

# The sweep that this process last worked on, by its run: the next part reuses its affinities.
Prepared = dict[str, sweep.Sweep]


def work(worker: Worker) -> None:
    prepared: Prepared = {}
    with suppress(UnavailableError):  # the reaper sends another ticket when Redis is back
        while lease := worker.claim():
            if lease.run not in prepared:
                prepared.clear()
            _attempt(lease, prepared)


def _attempt(lease: Lease, prepared: Prepared) -> None:
    about = {"job_ids": lease.jobs, "part": lease.part, "attempt": lease.attempt}
    began, computed = perf_counter(), Event()
    log.debug("task started", **about)
    with watched(lease, computed) as progress:
        try:
            result = _compute(lease, prepared, progress)
            computed.set()
            outcome = "part done"
            if result is not None:
                outcome = "succeeded" if _patiently(lease.succeed, result) else "superseded"
        except StoppedError:
            outcome = "stopped"
        except Exception as error:
            outcome = "failed"
            _patiently(lease.fail, _explain(error, about))
    log.info("task ended", outcome=outcome, seconds=round(perf_counter() - began, 4), **about)


def _compute(lease: Lease, prepared: Prepared, progress: Progress) -> Result | None:
    """The run's result, or None while other parts of it are unfinished."""
    spec = parse_job(msgspec.json.decode(lease.spec))
    if lease.parts == 1:
        return analyse(spec, _patiently(_load_inputs, lease), progress)

    assert isinstance(spec, SweepJob)
    began = perf_counter()
    if lease.run not in prepared:
        prepared[lease.run] = sweep.Sweep(spec, _patiently(_load_inputs, lease))
    cells = prepared[lease.run].run_part(lease.part, lease.parts, progress)
    timings = {**progress.tracker.timings, "total": perf_counter() - began}
    outputs = _patiently(lease.finish_part, {"cells": cells, "timings": timings})
    if outputs is None:
        return None
    seconds: Counter[str] = Counter()
    for output in outputs:
        seconds.update(output["timings"])
    return with_timings(sweep.join(spec, [output["cells"] for output in outputs]), dict(seconds))


def _load_inputs(lease: Lease) -> Inputs:
    previous = None
    if lease.previous_graph and lease.previous_result:
        earlier = load_graph(lease.owner, lease.previous_graph)
        previous = Previous(earlier, load_result(lease.owner, lease.previous_result))
    return Inputs(load_graph(lease.owner, lease.graph), previous)


def _explain(error: Exception, about: dict[str, Any]) -> CoterieError:
    if isinstance(error, CoterieError):
        return error
    if isinstance(error, MemoryError):
        return out_of_memory()
    log.error("task crashed", exc_info=error, **about)
    return CoterieError(
        f"The job hit a fault in Coterie ({type(error).__name__}). "
        "The worker's log has the details under this job's ID; please report them."
    )


def _patiently(step: Callable[[Any], Answer], argument: Any) -> Answer:
    """Outlast a Redis outage, so that work in hand is not thrown away."""
    retrying = Retrying(retry=retry_if_exception_type(UnavailableError), wait=wait_fixed(0.25))
    return retrying(step, argument)
