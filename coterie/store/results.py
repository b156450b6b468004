"""Stored results, and the cache of their plots."""

from contextlib import suppress

from coterie.errors import NotFoundError, StorageFullError
from coterie.results.model import Result
from coterie.store.blobs import read_blob, staged
from coterie.store.codec import decode_result
from coterie.store.database import database


def load_result(owner: str, result: str) -> Result:
    return decode_result(read_blob(owner, f"result:{result}"))


def cached_plot(owner: str, result: str, variant: str) -> bytes | None:
    with suppress(NotFoundError):
        return read_blob(owner, f"plot:{result}:{variant}")
    return None


def cache_plot(owner: str, result: str, variant: str, picture: bytes) -> None:
    item = f"plot:{result}:{variant}"
    with suppress(StorageFullError), staged(owner, picture) as (blob, last_chunk):
        database().call("save_plot", last_chunk, owner=owner, item=item, result=result, blob=blob)
