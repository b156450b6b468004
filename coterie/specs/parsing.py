"""Validates a document, and words Pydantic's complaints for the user."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from coterie.errors import InvalidInputError

Parsed = TypeVar("Parsed")

_MOST_COMPLAINTS = 5
_LONGEST_COMPLAINT = 400


def parse(adapter: TypeAdapter[Parsed], document: Any) -> Parsed:
    try:
        return adapter.validate_python(document)
    except ValidationError as error:
        raise invalid_input(error.errors(include_url=False), document) from None


def invalid_input(complaints: Sequence[Mapping[str, Any]], document: Any) -> InvalidInputError:
    lines = dict.fromkeys(
        f"{_place(complaint, document)}: {_reason(complaint)}."[:_LONGEST_COMPLAINT]
        for complaint in complaints[:_MOST_COMPLAINTS]
    )
    return InvalidInputError(" ".join(lines))


def _place(complaint: Mapping[str, Any], document: Any) -> str:
    """The path within the user's document, without the names that Pydantic gives union members."""
    path = []
    for step in complaint["loc"]:
        if (isinstance(document, Mapping) and step in document) or (
            isinstance(document, list) and isinstance(step, int)
        ):
            path.append(step)
            document = document[step]
    if complaint["type"] == "missing":
        path.append(complaint["loc"][-1])
    return ".".join(map(str, path)) or "body"


def _reason(complaint: Mapping[str, Any]) -> str:
    context = complaint.get("ctx", {})
    match complaint["type"]:
        case "extra_forbidden":
            return "unknown field; remove it, or check its spelling against /v1/methods"
        case "missing":
            return "missing; add it"
        case "union_tag_invalid":
            return f"{context['tag']!r} is unknown; use one of {context['expected_tags']}"
        case "union_tag_not_found":
            return f"{context['discriminator']} is missing; add it"
        case "value_error":
            return str(context["error"])
    return str(complaint["msg"])
