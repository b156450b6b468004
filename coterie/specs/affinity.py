"""The spec of an affinity network, and an estimate of its size."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator

from coterie.graph.shape import Shape
from coterie.specs.base import Cost, Count, Fraction, Spec

AffinityFunction = Literal[
    "best_friend",
    "best_common_friend",
    "best_common_friend_max",
    "machiavelli",
    "social_networking",
]

AFFINITY_FUNCTIONS: dict[AffinityFunction, str] = {
    "best_friend": "The share of x's total weight that goes to y.",
    "best_common_friend": "The strongest tie that x and y both have, over x's total weight.",
    "best_common_friend_max": "The strongest tie that x and y both have, over x's strongest tie.",
    "machiavelli": "How alike x and y are in the total degree of their friends.",
    "social_networking": "The mean best-friend affinity of x's friends for y.",
}

# Raise it when a change alters any affinity's values, so that no cached result is reused.
AFFINITY_VERSION = 1


class AffinityOptions(Spec):
    balance: bool = False
    """Scale each function down to the total of the smallest, so that none drowns another."""
    pairs: Literal["all", "edges"] = "all"
    """Use all pairs of nodes, or only those that the graph links."""
    min_value: Fraction = 0.0
    """Drop the entries below this value."""
    top_k: Count | None = None
    """Keep only each node's k largest outgoing entries."""


class AffinitySpec(AffinityOptions):
    """A weighted sum of affinity functions."""

    weights: dict[AffinityFunction, Fraction] = Field(min_length=1)
    """The weight of each function. Their sum is above 0 and at most 1."""

    @field_validator("weights")
    @classmethod
    def _check_sum(cls, weights: dict[AffinityFunction, float]) -> dict[AffinityFunction, float]:
        total = sum(weights.values())
        if not 0 < total <= 1 + 1e-9:
            raise ValueError(f"the weights sum to {total:g}; make that above 0 and at most 1")
        return {name: weights[name] for name in AFFINITY_FUNCTIONS if weights.get(name)}

    def entries(self, shape: Shape) -> float:
        """An upper bound on the entries of the affinity network."""
        most = min(self._candidates(shape), shape.nodes * (shape.nodes - 1.0))
        if self.pairs == "edges":
            most = min(most, 2.0 * shape.edges)
        return min(most, shape.nodes * float(self.top_k or shape.nodes))

    def cost(self, shape: Shape) -> Cost:
        entries = self.entries(shape)
        visits = self._walks(shape) + 2 * shape.edges
        if self.pairs == "edges":
            # Each linked pair compares two lists of friends, at the price of the shorter.
            visits = min(visits, 4 * shape.edges**1.5)
        elif "machiavelli" in self.weights:
            visits += entries
        return Cost(
            seconds=1e-8 * visits * (1 + self.balance) + 2e-8 * entries,
            memory=40 * entries + 200 * shape.nodes,
        )

    def _walks(self, shape: Shape) -> float:
        common = any(name.startswith("best_common_friend") for name in self.weights)
        two_step = "social_networking" in self.weights
        return common * shape.common_friend_walks + two_step * shape.two_step_walks

    def _candidates(self, shape: Shape) -> float:
        if "machiavelli" in self.weights:
            return float("inf")
        return self._walks(shape) + 2 * shape.edges * ("best_friend" in self.weights)


def _expand_short_form(value: Any) -> Any:
    return {"weights": {value: 1.0}} if isinstance(value, str) else value


Affinity = Annotated[
    AffinitySpec,
    BeforeValidator(_expand_short_form, json_schema_input_type=AffinitySpec | AffinityFunction),
]
