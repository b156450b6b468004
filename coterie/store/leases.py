"""Tasks, as workers and the reaper see them. `lua/leases.lua` holds the transitions."""

import hashlib
from dataclasses import asdict, dataclass
from typing import Any
from uuid import uuid4

import msgspec

from coterie.errors import CoterieError, LimitError, TimedOutError, WorkerLostError
from coterie.progress import Tracker
from coterie.results.model import Result
from coterie.store.blobs import staged
from coterie.store.codec import encode_result
from coterie.store.database import database


def _outcome(error: CoterieError) -> dict[str, str]:
    return {"code": error.code, "problem": msgspec.json.encode(error.problem()).decode()}


_TIMED_OUT = _outcome(
    TimedOutError(
        "The job ran past its `timeout_seconds`, or past the server's limit. "
        "Allow more time, set `top_k`, or choose a faster algorithm such as `leiden`."
    )
)
_LOST = _outcome(
    WorkerLostError(
        "The worker died or stopped answering on each of three attempts, most likely for lack of "
        "memory. Set `top_k` or `pairs`, or give the workers more memory."
    )
)


@dataclass(frozen=True)
class Worker:
    worker: str
    # How many long tasks it may run at once.
    slots: int

    def announce(self) -> None:
        database().call("announce_worker", **asdict(self))

    def retire(self) -> None:
        """Take no more tasks, and hand the running ones back without counting the attempt."""
        database().call("retire_worker", **asdict(self))

    def claim(self) -> "Lease | None":
        holder = {**asdict(self), "token": uuid4().hex}
        answer = database().call("claim", **holder)
        return answer and msgspec.convert({**answer, "holder": holder}, Lease, strict=False)


class Lease(msgspec.Struct):
    """A claimed task. Its reports count only while the claim is the current one."""

    holder: dict[str, Any]
    task: str
    attempt: int
    jobs: list[str]
    spec: str
    parts: int
    graph: str
    previous_graph: str | None = None
    previous_result: str | None = None

    @property
    def owner(self) -> str:
        return self.task.partition("/")[0]

    @property
    def run(self) -> str:
        return self.task.rpartition("/")[0]

    @property
    def part(self) -> int:
        return int(self.task.rpartition("/")[2])

    def heartbeat(self, tracker: Tracker) -> bool:
        """Renew the lease and publish the progress. False means that the task should stop."""
        progress = {"stage": tracker.stage, "fraction": round(tracker.fraction, 4)}
        return bool(self._call("heartbeat", timed_out=_TIMED_OUT, **progress))

    def finish_part(self, output: Any) -> list[Any] | None:
        """Store a part's output. The last part to finish gets all of them, to join."""
        outputs = self._call("finish_part", msgspec.json.encode(output), timed_out=_TIMED_OUT)
        return outputs and [msgspec.json.decode(each) for each in outputs]

    def succeed(self, result: Result) -> bool:
        content, most = encode_result(result), database().settings.max_result_bytes
        if len(content) > most:
            raise LimitError(
                f"The result takes {len(content):,} bytes, and the limit is {most:,}. "
                "Set `top_k` or `min_value`, or raise COTERIE_MAX_RESULT_BYTES."
            )
        metrics = msgspec.json.encode(result.summary.get("metrics")).decode()
        with staged(self.owner, content, accepted=True) as (blob, last_chunk):
            report = {"blob": blob, "metrics": metrics, "fingerprint": self._fingerprint(result)}
            return bool(self._call("succeed", last_chunk, **report))

    def fail(self, error: CoterieError) -> None:
        self._call("fail", outcome=_outcome(error))

    def _fingerprint(self, result: Result) -> str | None:
        if result.type != "communities":
            return None
        inherited = [self.graph, result.summary["method"], result.summary.get("selection")]
        digest = hashlib.sha256(msgspec.json.encode(inherited))
        digest.update(result.nodes["community"].data)
        digest.update(result.arrays["next_id"].data)
        return digest.hexdigest()

    def _call(self, command: str, data: bytes | memoryview = b"", /, **arguments: Any) -> Any:
        return database().call(command, data, task=self.task, **self.holder, **arguments)


class Queue(msgspec.Struct):
    """Counts of waiting tasks by lane, of leased tasks and of live workers."""

    quick: int
    long: int
    running: int
    workers: int


def describe_queue() -> Queue:
    return msgspec.convert(database().call("describe_queue"), Queue)


def reap() -> None:
    """Take back the tasks whose leases have run out, and replace lost tickets."""
    database().call("reap", lost=_LOST)


def read_counters() -> dict[str, float]:
    return {name: float(value) for name, value in database().call("read_metrics").items()}
