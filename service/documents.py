"""Stored records as the JSON documents of `coterie.specs.answers`."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

import msgspec

from coterie.store.graphs import GraphRecord
from coterie.store.jobs import JobRecord
from coterie.store.schedules import ScheduleRecord


def graph_document(graph: GraphRecord) -> dict[str, Any]:
    summary = msgspec.json.decode(graph.summary)
    return {"id": graph.id, "name": graph.name, **summary, "expires_at": _time(graph.expires_at)}


def job_url(job: JobRecord) -> str:
    return f"/v1/jobs/{job.id}"


def job_document(job: JobRecord) -> dict[str, Any]:
    return {
        "id": job.id,
        "type": job.type,
        "status": job.status,
        "cached": job.cached,
        "progress": {"stage": job.stage, "fraction": job.fraction},
        "attempts": job.attempts,
        "graph_id": job.graph,
        "spec": _json(job.spec),
        "error": _json(job.error),
        "metrics": _json(job.metrics),
        "result_url": f"{job_url(job)}/result" if job.status == "succeeded" else None,
        "webhook": job.webhook,
        "schedule_id": job.schedule,
        "created_at": _time(job.created_at),
        "started_at": _time(job.started_at),
        "finished_at": _time(job.finished_at),
        "expires_at": _time(job.expires_at),
    }


def schedule_document(schedule: ScheduleRecord) -> dict[str, Any]:
    return {
        "id": schedule.id,
        "cron": schedule.cron,
        "timezone": schedule.timezone,
        "job": _json(schedule.spec),
        "next_run_at": _time(schedule.next_at),
        "last_job": schedule.last_job,
        "last_successful_job": schedule.last_success,
        "last_error": _json(schedule.last_error),
        "created_at": _time(schedule.created_at),
    }


def page_document(
    resource: str, items: Iterable[dict[str, Any]], limit: int, cursor: int | None
) -> dict[str, Any]:
    following = cursor and f"/v1/{resource}?limit={limit}&cursor={cursor}"
    return {resource: list(items), "next": following}


def _json(encoded: str | None) -> msgspec.Raw | None:
    return None if encoded is None else msgspec.Raw(encoded)


def _time(milliseconds: int | None) -> datetime | None:
    return None if milliseconds is None else datetime.fromtimestamp(milliseconds / 1000, UTC)
