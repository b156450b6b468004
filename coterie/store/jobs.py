"""Jobs, as their owners see them. `lua/jobs.lua` holds the transitions."""

import hashlib
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import msgspec

from coterie.specs.admission import Plan
from coterie.specs.answers import Status
from coterie.specs.jobs import JobSpec
from coterie.specs.versions import identity_of
from coterie.store.database import database, milliseconds, without_none
from coterie.store.graphs import GraphRecord
from coterie.store.idempotency import Idempotency


class JobRecord(msgspec.Struct):
    id: str
    type: str
    status: Status
    stage: str
    fraction: float
    attempts: int
    # The names of the stored graph and result, and their sizes once the job has succeeded.
    graph: str
    result: str
    created_at: int
    graph_size: int = 0
    result_size: int = 0
    cached: bool = False
    # JSON, passed on to clients as it is.
    spec: str | None = None
    error: str | None = None
    metrics: str | None = None
    # A digest of what a later job takes over from this one as its `previous_job`.
    fingerprint: str | None = None
    webhook: str | None = None
    schedule: str | None = None
    started_at: int | None = None
    finished_at: int | None = None
    expires_at: int | None = None

    @property
    def ended(self) -> bool:
        return self.finished_at is not None

    @property
    def stored_size(self) -> int:
        return self.graph_size + self.result_size


@dataclass(frozen=True)
class Submission:
    """A job that has passed every check."""

    owner: str
    spec: JobSpec
    graph: GraphRecord
    previous: JobRecord | None
    plan: Plan

    def encoded_spec(self) -> bytes:
        return self.spec.model_dump_json().encode()

    def arguments(self, schedule: str | None = None) -> dict[str, Any]:
        job_id, previous = uuid4().hex, self.previous
        job = {
            "id": job_id,
            "type": self.spec.type,
            "graph": self.graph.id,
            "result": self._cache_key() if self.spec.cache else job_id,
            "previous_graph": previous and previous.graph,
            "previous_result": previous and previous.result,
            "webhook_url": self.spec.webhook_url,
            "schedule": schedule,
        }
        return {
            "owner": self.owner,
            "job": without_none(job),
            "lane": self.plan.lane,
            "parts": self.plan.parts,
            "timeout": milliseconds(self.plan.timeout_seconds),
            "renews_graph": self.graph.name is None and schedule is None,
        }

    def _cache_key(self) -> str:
        work = [self.graph.id, identity_of(self.spec), self.previous and self.previous.fingerprint]
        return hashlib.sha256(msgspec.json.encode(work, order="deterministic")).hexdigest()


def submit_job(submission: Submission, idempotency: Idempotency | None) -> JobRecord:
    answer = database().call(
        "submit_job", submission.encoded_spec(), idempotency=idempotency, **submission.arguments()
    )
    return _with_spec(submission.owner, answer)


def find_job(owner: str, job_id: str, brief: bool = False) -> JobRecord:
    answer = database().call("describe_job", owner=owner, id=job_id)
    return job_record(answer) if brief else _with_spec(owner, answer)


def use_job(owner: str, job_id: str) -> JobRecord:
    """Find a job, and renew the lifetime of its result."""
    return job_record(database().call("use_job", owner=owner, id=job_id))


def list_jobs(owner: str, limit: int, cursor: int | None) -> tuple[list[JobRecord], int | None]:
    jobs, cursor = database().page("list_jobs", owner, limit, cursor)
    return [job_record(job) for job in jobs], cursor


def cancel_job(owner: str, job_id: str) -> JobRecord:
    return _with_spec(owner, database().call("cancel_job", owner=owner, id=job_id))


def delete_job(owner: str, job_id: str) -> None:
    database().call("delete_job", owner=owner, id=job_id)


def _with_spec(owner: str, answer: dict[str, Any]) -> JobRecord:
    job = job_record(answer)
    job.spec = job.spec or database().read_spec(owner, f"job:{job.id}")
    return job


def job_record(answer: dict[str, Any]) -> JobRecord:
    return msgspec.convert(answer, JobRecord, strict=False)
