"""Large values, kept in chunks so that no single command holds Redis up."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple
from uuid import uuid4

from coterie.errors import NotFoundError, UnavailableError
from coterie.store.database import database, item_key, reaching_redis

# With room for Redis's header: its allocator would round a little over 4 MiB up to 5.
CHUNK_BYTES = 4 * 2**20 - 256


class Staged(NamedTuple):
    """What the command that commits a blob needs."""

    blob: dict[str, Any]
    last_chunk: memoryview


@contextmanager
def staged(owner: str, content: bytes, *, accepted: bool = False) -> Iterator[Staged]:
    """Write all but the last chunk aside. The results of `accepted` jobs may fill Redis further."""
    view = memoryview(content)
    *chunks, last = (view[at : at + CHUNK_BYTES] for at in range(0, len(view), CHUNK_BYTES))
    blob = {"staging": uuid4().hex, "size": len(content), "chunks": len(chunks) + 1}
    try:
        for number, chunk in enumerate(chunks):
            database().call(
                "stage_chunk", chunk, owner=owner, blob=blob, number=number, accepted=accepted
            )
        yield Staged(blob, last)
    finally:
        if chunks:
            with suppress(UnavailableError):  # what stays behind expires by itself
                database().call("discard_staged", owner=owner, staging=blob["staging"])


def read_blob(owner: str, item: str) -> bytes:
    key, redis = item_key(owner, item), database().redis
    with reaching_redis():
        count, *chunks = redis.hmget(key, ["chunks", "0"])
        chunks += [redis.hget(key, str(number)) for number in range(1, int(count or 0))]
    found = [chunk for chunk in chunks if isinstance(chunk, bytes)]
    if len(found) < len(chunks):
        raise NotFoundError(f"The {item.partition(':')[0]} has expired or been deleted.")
    return b"".join(found)
