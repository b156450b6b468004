"""What all specs have in common."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field


class Spec(BaseModel):
    """Strict, so that a misspelt field or a mistyped value is an error and not a default."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        strict=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
    )


@dataclass(frozen=True)
class Cost:
    """An estimate of the time that a step takes on one core, and of its peak memory in bytes."""

    seconds: float = 0.0
    memory: float = 0.0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.seconds + other.seconds, self.memory + other.memory)

    def repeated(self, times: float) -> "Cost":
        return Cost(self.seconds * times, self.memory)


Fraction = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1, le=2**31 - 1)]
Moment = Annotated[float, Field(ge=1, le=16)]
