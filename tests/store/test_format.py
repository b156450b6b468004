"""What a release stored must open whole in every later one.

Each `format-N.json` holds the keys of a database as that format wrote them, as Redis dumps, and the
answers that the API then gave. Never write one of these files again.
"""

import json
from base64 import b64decode
from pathlib import Path

import pytest
import redis

from tests.servers import serving
from tests.specs import refusal

SNAPSHOTS = sorted(Path(__file__).parent.glob("format-*.json"))


def holds(now, then):
    """Whether an answer still has all that it had. It may have gained fields, or a later expiry."""
    if isinstance(then, dict):
        return all(holds(now[name], value) for name, value in then.items() if name != "expires_at")
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


@pytest.mark.parametrize("path", SNAPSHOTS, ids=lambda path: path.stem)
def test_stored_data_opens_and_an_unknown_format_is_left_alone(tmp_path, path):
    snapshot = json.loads(path.read_text())
    with serving(tmp_path) as server, server.api() as api:
        admin = redis.Redis.from_url(server.redis_url)
        with admin.pipeline() as restoring:
            for key, dump in snapshot["keys"].items():
                restoring.restore(key, 0, b64decode(dump), replace=True)
            restoring.execute()

        for url, answer in snapshot["answers"].items():
            assert holds(api.get(url).json(), answer), url
        assert api.wait({"id": snapshot["queued"]})["status"] == "succeeded"
        follower = api.result(graph_id="friends", previous_job=snapshot["previous"])
        assert follower["changes"] == {"moved": [], "added": [], "removed": []}

        admin.set("coterie:format", 999)
        assert "format 999" in refusal(api.delete("/v1/graphs/friends"), 503)
        admin.close()
