import gzip
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tests.specs import KARATE, TRIANGLES, groups, refusal


def test_a_graph_is_summarised_fetched_and_deleted(api):
    edges = [["a", "b", 2], ["b", "a"], ["c", "c"], ["c", "d", 0]]
    response = api.post("/v1/graphs", json={"nodes": ["z"], "edges": edges})
    summary = response.json()
    expected = {"nodes": 5, "edges": 1, "directed": False, "weighted": True}
    cleanup = {"self_loops_dropped": 1, "zero_weights_dropped": 1, "repeats_merged": 1}
    assert response.status_code == 201
    assert summary.items() >= (expected | cleanup).items()
    assert api.get(response.headers["location"]).json() == summary
    assert api.delete(response.headers["location"]).status_code == 204
    assert "upload it again" in refusal(api.get(response.headers["location"]), 404)


def test_the_id_follows_the_content_alone(api):
    shuffled = {"edges": [edge[::-1] for edge in KARATE["edges"][::-1]]}
    as_text = {"edges": [[str(a), str(b)] for a, b in KARATE["edges"]]}
    with_attribute = {**KARATE, "nodes": [{"id": 0, "role": "coach"}]}
    packed = api.post("/v1/graphs", content=gzip.compress(json.dumps(KARATE).encode()))
    assert api.upload(KARATE) == api.upload(shuffled) == packed.json()["id"]
    assert len({api.upload(each) for each in (KARATE, as_text, with_attribute)}) == 3


def test_a_graph_of_many_chunks_comes_back_whole(api):
    random = np.random.default_rng(0)
    weights = random.random(400_000) + 1
    rows = "".join(f"{i},{i + 1},{weight!r}\n" for i, weight in enumerate(weights.tolist()))
    graph = api.post("/v1/graphs?format=csv&directed=true", content="source,target,weight\n" + rows)
    job = api.run(type="affinity", graph_id=graph.json()["id"], affinity="best_friend")
    response = api.get(job["result_url"])
    assert response.headers["content-encoding"] == "gzip"
    assert response.json()["edges"] == [[str(i), str(i + 1), 1] for i in range(400_000)]
    assert "result" not in job  # over 10 MB


def test_errors_name_the_place(api):
    bad_edge = api.post("/v1/graphs", json={"edges": [[0, 1], [1, 2, -5]]})
    assert "negative" in refusal(bad_edge, 422)
    assert "formt" in refusal(api.post("/v1/graphs?formt=csv", content="a,b"), 422)
    assert "/openapi.json" in refusal(api.get("/v1/nothing"), 404)


def test_a_name_follows_its_content_and_a_job_keeps_its_own(api):
    first = api.put("/v1/graphs/changing", json={"edges": [["p", "q"]]})
    job = api.run(graph_id="changing")
    second = api.put("/v1/graphs/changing", json=TRIANGLES)
    assert (first.status_code, second.status_code) == (201, 200)
    assert api.get("/v1/graphs/changing").json()["expires_at"] is None
    assert api.get(f"/v1/graphs/{first.json()['id']}").json()["expires_at"] is not None
    assert groups(api.result(graph_id="changing", algorithm="leiden")) == [[0, 1, 2], [3, 4, 5]]
    api.delete("/v1/graphs/changing")
    api.delete(f"/v1/graphs/{first.json()['id']}")
    assert groups(api.get(job["result_url"]).json()) == [["p", "q"]]
    assert "graph_id" in refusal(api.post("/v1/jobs", json={"graph_id": "changing"}), 422)


def test_replaced_versions_are_listed_and_can_be_deleted(api):
    old, new = (api.put("/v1/graphs/listed", json={"edges": [["v", n]]}).json() for n in "12")

    def newest():
        return [(g["name"], g["id"]) for g in api.get("/v1/graphs?limit=2").json()["graphs"]]

    assert newest() == [("listed", new["id"]), (None, old["id"])]
    api.run(graph_id="listed")
    for reference in ("listed", old["id"]):
        api.delete(f"/v1/graphs/{reference}")
    assert {old["id"], new["id"]}.isdisjoint(graph_id for _, graph_id in newest())
    refusal(api.get(f"/v1/graphs/{new['id']}"), 404)


def test_edits_honour_if_match_and_idempotency_keys(api):
    etag = api.put("/v1/graphs/edited", json=TRIANGLES).headers["etag"]
    edits, headers = {"remove": [[2, 3]], "add": [[5, 6]]}, {"Idempotency-Key": "edit-1"}
    first = api.patch("/v1/graphs/edited", json=edits, headers=headers | {"If-Match": etag})
    again = api.patch("/v1/graphs/edited", json=edits, headers=headers | {"If-Match": etag})
    assert (first.json()["nodes"], first.json()["edges"]) == (7, 7)
    assert again.json() == first.json()
    stale = api.patch("/v1/graphs/edited", json={"add": [[0, 9]]}, headers={"If-Match": etag})
    assert first.json()["id"] in refusal(stale, 412)
    refusal(api.patch("/v1/graphs/edited", json={"add": [[0, 9]]}, headers=headers), 422)
    refusal(api.patch("/v1/graphs/edited", json={"remove": [[0, 1], [2, 3]]}), 422)
    assert api.get("/v1/graphs/edited").headers["etag"] == first.headers["etag"]


def test_concurrent_edits_all_count(api):
    api.put("/v1/graphs/busy", json=TRIANGLES)

    def add(node):
        return api.patch("/v1/graphs/busy", json={"add": [[0, node]]}).status_code

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(add, range(10, 34))) == {200}
    assert api.get("/v1/graphs/busy").json()["edges"] == 7 + 24
