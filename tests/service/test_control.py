"""Cancelling, time-outs, progress, shared work and lanes."""

import json
import time

import pytest

from tests.servers import until
from tests.specs import KARATE, slow_job


def cancel(api, *jobs):
    return [api.post(f"/v1/jobs/{job['id']}/cancel").json() for job in jobs]


def is_idle(server):
    def cpu_seconds():
        return sum(sum(child.cpu_times()[:2]) for child in server.role("worker").children())

    before = cpu_seconds()
    time.sleep(0.3)
    return cpu_seconds() - before < 0.03


def test_cancelling_frees_the_cpu(api, server):
    job = api.running(api.submit(**slow_job()))
    assert not is_idle(server)
    assert cancel(api, job)[0]["status"] == "cancelled"
    until(lambda: is_idle(server), 10)


def test_a_time_out_fails_the_job_and_frees_the_cpu(api, server):
    job = api.wait(api.submit(**slow_job(timeout_seconds=0.5)))
    assert (job["status"], job["error"]["status"]) == ("failed", 504)
    assert "timeout_seconds" in job["error"]["detail"]
    until(lambda: is_idle(server), 10)


def test_identical_jobs_share_one_run_and_end_apart(api):
    spec = slow_job()
    first = api.running(api.submit(**spec))
    second, hasty = api.submit(**spec), api.submit(**spec, timeout_seconds=0.3)
    assert (second["cached"], second["status"]) == (True, "running")
    assert "coterie_running_tasks 1.0" in api.get("/metrics").text
    cancel(api, first)
    assert api.wait(hasty)["status"] == "failed"
    fraction = api.job(second)["progress"]["fraction"]
    until(lambda: api.job(second)["progress"]["fraction"] > fraction)
    assert cancel(api, second)[0]["attempts"] == 1


def test_a_quick_job_passes_the_long_ones(api):
    jobs = [api.submit(**slow_job()) for _ in range(3)]
    api.running(jobs[1])
    assert api.run(graph=KARATE, cache=False)["attempts"] == 1
    assert [api.job(job)["status"] for job in jobs] == ["running", "running", "queued"]
    cancel(api, *jobs)


def test_events_report_rising_progress_and_the_end(api):
    job = api.submit(**slow_job(nodes=600))
    with api.stream("GET", f"/v1/jobs/{job['id']}/events") as response:
        lines = [line.partition(": ")[2] for line in response.iter_lines() if line]
    names, jobs = lines[::2], [json.loads(line) for line in lines[1::2]]
    fractions = [each["progress"]["fraction"] for each in jobs]
    assert set(names[:-1]) == {"progress"}
    assert names[-1] == "succeeded"
    assert fractions == sorted(fractions)
    assert any(0 < fraction < 1 for fraction in fractions)


@pytest.mark.parametrize("name", ["queue_depth", "job_wait_seconds", "cache_hits", "job_failures"])
def test_metrics_are_exposed(api, name):
    assert f"# TYPE coterie_{name}" in api.get("/metrics").text
