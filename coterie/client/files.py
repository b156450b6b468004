"""Writes a result to a file: in the format that its name asks for, and whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from coterie.errors import InvalidInputError
from coterie.results.formats import MEDIA_TYPES, ResultFormat


def format_of(path: Path) -> ResultFormat:
    for format in MEDIA_TYPES:
        if path.suffix.lower() == f".{format}":
            return format
    raise InvalidInputError(
        f"The name {path.name!r} gives no format. End it in one of .{', .'.join(MEDIA_TYPES)}."
    )


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` if the block ends without an error."""
    path = path.resolve()
    draft = path.with_name(f".coterie-{uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
