"""From a finished job to the bytes of its result."""

from anyio import to_thread

from coterie.errors import ConflictError
from coterie.results.formats import ResultFormat, write_result
from coterie.store.graphs import load_graph
from coterie.store.jobs import JobRecord, use_job
from coterie.store.results import load_result
from service.bodies import SMALL_BYTES, Body, written
from service.offload import offload

_REMEDIES = {
    "queued": "Wait for it, with `Prefer: wait=SECONDS` on the job.",
    "running": "Wait for it, with `Prefer: wait=SECONDS` on the job.",
    "failed": "The job's `error` says why.",
    "cancelled": "Submit it again.",
}


async def succeeded_job(owner: str, job_id: str) -> JobRecord:
    job = await to_thread.run_sync(use_job, owner, job_id)
    if job.status != "succeeded":
        raise ConflictError(f"There is no result: the job is {job.status}. {_REMEDIES[job.status]}")
    return job


async def render(owner: str, job: JobRecord, format: ResultFormat, escape: bool = True) -> Body:
    return await offload(job.stored_size, _render, owner, job, format, escape)


def _render(owner: str, job: JobRecord, format: ResultFormat, escape: bool) -> Body:
    result, graph = load_result(owner, job.result), load_graph(owner, job.graph)
    large = job.stored_size > SMALL_BYTES
    return written(lambda file: write_result(result, graph, format, file, escape), large)
