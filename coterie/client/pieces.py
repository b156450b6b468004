"""An HTTP client that sends a large body in linear time."""

from collections.abc import Iterator
from typing import Any

import httpx

_PIECE_BYTES = 2**20


class PiecewiseClient(httpx.Client):
    """After each partial write, httpx copies the rest of a body. Small pieces keep that cheap."""

    def build_request(self, *args: Any, **kwargs: Any) -> httpx.Request:
        request = super().build_request(*args, **kwargs)
        if isinstance(content := kwargs.get("content"), bytes):
            request.stream = _Pieces(content)
        return request


class _Pieces(httpx.SyncByteStream):
    """Unlike a generator, it can be sent again."""

    def __init__(self, content: bytes) -> None:
        self._content = content

    def __iter__(self) -> Iterator[bytes]:
        for start in range(0, len(self._content), _PIECE_BYTES):
            yield self._content[start : start + _PIECE_BYTES]
