import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import httpx
import networkx as nx
import pytest

from coterie.client import Client, CoterieError
from coterie.errors import UnauthorizedError, UnavailableError
from tests.servers import COTERIE, environment, free_port, kill, serving

KEY = "a-key-for-the-tests-0123456789"
KARATE = nx.karate_club_graph()


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("retries"), api_keys=KEY) as running:
        yield running


@pytest.fixture
def client(own_server):
    with Client(own_server.url, KEY) as connected:
        yield connected


@pytest.fixture
def tamper(monkeypatch):
    """Passes the answer to each new request through a function; a retry is left alone."""
    deliver, seen = httpx.HTTPTransport.handle_request, []

    def install(change):
        def handle(transport, request):
            response = deliver(transport, request)
            if request in seen:
                return response
            seen.append(request)
            return change(request, response)

        monkeypatch.setattr(httpx.HTTPTransport, "handle_request", handle)

    return install


def test_a_lost_answer_repeats_neither_a_job_nor_an_edit(own_server, client, tamper, monkeypatch):
    def lose(_request, response):
        response.close()
        raise httpx.ReadError("reset")

    with own_server.api(KEY) as api:
        before = len(api.get("/v1/jobs").json()["jobs"])
        tamper(lose)
        client.upload(nx.path_graph(3), "path")
        assert not client.edit("path", add=[(2, 3)]).weighted
        assert client.communities(graph_id="path", cache=False).table.height == 4
        monkeypatch.undo()
        assert len(api.get("/v1/jobs").json()["jobs"]) == before + 1


def test_a_stream_that_is_cut_mid_event_is_opened_again(client, tamper):
    cuts = [b'event: progress\ndata: {"id": "ab']

    def cut(request, response):
        if request.url.path.endswith("/events") and cuts:
            response.close()
            return httpx.Response(200, content=cuts.pop())
        return response

    job = client.submit(KARATE)
    tamper(cut)
    assert client.wait(job.id).status == "succeeded"
    assert not cuts


def test_retry_after_is_honoured(client, tamper, monkeypatch):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    tamper(lambda *_: httpx.Response(429, headers={"Retry-After": "7"}))
    assert client.upload(KARATE).nodes == 34
    assert len(pauses) == 1
    assert 7 <= pauses[0] < 8


def test_an_answer_from_another_program_is_named(client, tamper):
    tamper(lambda *_: httpx.Response(404, html="<h1>Not Found</h1>"))
    with pytest.raises(CoterieError, match="answered 404 Not Found"):
        client.upload(KARATE)


def test_patience_runs_out():
    absent = Client(f"http://127.0.0.1:{free_port()}", patience=0.2)
    with absent, pytest.raises(UnavailableError, match=r"No answer from 127\.0\.0\.1"):
        absent.upload(KARATE)


def test_the_key_comes_from_the_environment(own_server, tmp_path):
    with Client(own_server.url, "wrong") as stranger, pytest.raises(UnauthorizedError):
        stranger.upload(KARATE)
    nx.write_gml(KARATE, tmp_path / "karate.gml")
    command = [*COTERIE, "run", tmp_path / "karate.gml", "--url", own_server.url]
    assert "34 nodes" in subprocess.check_output(command, env=environment(api_key=KEY), text=True)


@pytest.mark.parametrize("role", ["api", "redis"])
def test_a_wait_and_a_submission_outlast_a_restart(own_server, client, role):
    expected, following = client.communities(KARATE).table, Event()
    workers = [own_server.role("worker"), *own_server.role("worker").children(recursive=True)]
    with ThreadPoolExecutor(1) as pool:
        try:
            for worker in workers:
                worker.suspend()
            job = client.submit(KARATE, cache=False)
            waiting = pool.submit(client.wait, job, lambda _: following.set())
            assert following.wait(30)
            kill(own_server.role(role))
            during = client.submit(KARATE, cache=False)
        finally:
            for worker in workers:
                worker.resume()
        assert client.outcome(waiting.result()).table.equals(expected)
    assert client.outcome(during).table.equals(expected)
