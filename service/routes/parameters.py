"""Parameters that several resources share."""

from typing import Annotated

from fastapi import Header, Path

JobId = Annotated[str, Path(description="A job's ID.")]
IdempotencyKey = Annotated[
    str | None,
    Header(
        max_length=256,
        description="Makes a retry safe: the same key and body get the first answer again.",
    ),
]
