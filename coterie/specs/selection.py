"""What `auto` reports about its search."""

from pydantic import BaseModel, ConfigDict

from coterie.specs.affinity import AffinitySpec
from coterie.specs.algorithms import Algorithm


class RunnerUp(BaseModel):
    """A method that lost. A job with its affinity, its algorithm and the same seed repeats it."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    affinity: AffinitySpec | None
    """The network that it ran on. Null is the job's own affinity, or else the graph itself."""
    algorithm: Algorithm
    score: float
    """As the selection's own `score`."""
    n_communities: int


class Selection(BaseModel):
    """How `auto` chose. The method that won is the result's `method`."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    has_structure: bool
    """Whether the communities describe the graph better than chance does."""
    message: str | None = None
    """Says so in plain words when they do not."""
    score: float
    """The nats that the communities save in describing the graph, times the share of them that
    other methods confirm. Higher is better, and above 0 beats chance."""
    margin: float
    """Scores this close to the highest are tied, and the lowest resolution among them wins."""
    n_candidates: int
    """How many methods were tried."""
    runners_up: list[RunnerUp]
    """The best methods that gave other communities, best first, without any size limit."""
