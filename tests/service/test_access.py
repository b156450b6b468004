import json
import subprocess

import pytest

from tests.servers import COTERIE, environment, serving
from tests.specs import KARATE, TRIANGLES, refusal, slow_job


@pytest.fixture(scope="module")
def keyed(tmp_path_factory):
    keys = "ann:ann-old-key, ann:ann-new-key, bob:bob-key, bare-key"
    with serving(tmp_path_factory.mktemp("keyed"), api_keys=keys, log_level="debug") as running:
        yield running


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "localhost.example:80"},
        {"Origin": "https://site.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_without_keys_no_other_site_is_served(api, headers):
    response = api.post("/v1/jobs", json={"graph": TRIANGLES}, headers=headers)
    assert "COTERIE_API_KEYS" in refusal(response, 403)


def test_without_keys_the_servers_own_page_is_served(api, server):
    assert api.get("/v1/jobs", headers={"Origin": server.url}).is_success
    assert api.get("/v1/jobs", headers={"Host": "[::1]:8000"}).is_success


@pytest.mark.parametrize("command", ["serve", "api"])
def test_without_keys_only_loopback_is_bound(command, server):
    settings = environment(redis_url=server.redis_url)
    arguments = [*COTERIE, command, "--host", "0.0.0.0"]
    run = subprocess.run(arguments, env=settings, capture_output=True, text=True, timeout=60)
    assert run.returncode == 1
    assert "COTERIE_API_KEYS" in run.stderr


def test_the_private_redis_has_no_tcp_port(server):
    assert server.role("redis").net_connections("inet") == []
    assert (server.folder / "redis.sock").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("key", [None, "wrong", "ann", "ann:ann-old-key"])
def test_every_route_but_health_needs_a_key(keyed, key):
    api = keyed.api(key)
    for path, operations in api.get("/openapi.json").json()["paths"].items():
        for method in operations:
            response = api.request(method, path.replace("{id}", "x"))
            assert response.status_code == (200 if path in ("/healthz", "/readyz") else 401)


def test_owners_share_nothing(keyed):
    ann, rotated = keyed.api("ann-old-key"), keyed.api("ann-new-key")
    headers = {"Idempotency-Key": "same"}
    ann.put("/v1/graphs/ours", json=KARATE)
    job = ann.wait(ann.post("/v1/jobs", json={"graph_id": "ours"}, headers=headers).json())
    assert rotated.run(graph=KARATE)["cached"]
    for stranger in (keyed.api("bob-key"), keyed.api("bare-key")):
        assert stranger.get("/v1/jobs").json()["jobs"] == []
        for path in (f"jobs/{job['id']}", "graphs/ours", f"graphs/{job['graph_id']}"):
            refusal(stranger.get(f"/v1/{path}"), 404)
            refusal(stranger.delete(f"/v1/{path}"), 404)
        refusal(stranger.get(job["result_url"]), 404)
        refusal(stranger.post("/v1/jobs", json={"graph": KARATE, "previous_job": job["id"]}), 422)
        assert not stranger.post("/v1/jobs", json={"graph": KARATE}, headers=headers).json()[
            "cached"
        ]


def test_one_owners_backlog_does_not_starve_another(keyed):
    ann, bob = keyed.api("ann-new-key"), keyed.api("bob-key")
    first, *backlog = [ann.submit(**slow_job()) for _ in range(4)]
    ann.running(first)
    late = bob.submit(**slow_job())
    ann.delete(f"/v1/jobs/{first['id']}")
    bob.running(late)
    assert {ann.job(job)["status"] for job in backlog} == {"queued"}
    for api, job in [*((ann, job) for job in backlog), (bob, late)]:
        api.delete(f"/v1/jobs/{job['id']}")


def test_logs_are_json_with_job_ids_and_no_secrets(keyed):
    api = keyed.api("bob-key")
    job = api.run(graph={"edges": [["Confidential", "Person"]]})
    refusal(api.post("/v1/graphs", json={"edges": [["Confidential", "Person", -1]]}), 422)
    text = keyed.log.read_text()
    lines = [json.loads(line) for line in text.splitlines() if line.startswith("{")]
    assert {line["role"] for line in lines if job["id"] in str(line)} == {"api", "worker"}
    assert not any(secret in text for secret in ("Confidential", "bob-key", "ann-old", "bare-key"))
