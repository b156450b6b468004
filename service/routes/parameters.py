"""Parameters that several resources share."""

from typing import Annotated

from fastapi import Header, Path, Query

JobId = Annotated[str, Path(description="A job's ID.")]
Limit = Annotated[int, Query(ge=1, le=200)]
Cursor = Annotated[int | None, Query(ge=1, le=2**53, description="From `next`.")]
IdempotencyKey = Annotated[
    str | None,
    Header(
        max_length=256,
        description="Makes a retry safe: the same key and body get the first answer again.",
    ),
]
