"""What all specs have in common."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

_MOST_FIELDS = 100


class Spec(BaseModel):
    """Strict, so that a misspelt field or a mistyped value is an error and not a default."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        strict=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _check_width(cls, fields: Any) -> Any:
        """Pydantic would build one complaint for each unknown field, however many."""
        if isinstance(fields, dict) and len(fields) > _MOST_FIELDS:
            raise ValueError("far too many fields; see /v1/methods for those that exist")
        return fields


@dataclass(frozen=True)
class Cost:
    """An estimate of the time that a step takes on one core, and of its peak memory in bytes."""

    seconds: float = 0.0
    memory: float = 0.0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.seconds + other.seconds, self.memory + other.memory)

    def repeated(self, times: float) -> "Cost":
        return Cost(self.seconds * times, self.memory)


# Stops at a mapping's first bad value, since it may have one for each of a million nodes.
FailFast = Field(fail_fast=True)
Fraction = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1, le=2**31 - 1)]
Moment = Annotated[float, Field(ge=1, le=16)]
