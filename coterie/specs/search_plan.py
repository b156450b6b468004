"""How far `auto` searches. The network's size decides, so that the clock changes no result."""

from typing import NamedTuple

# The nodes and edges that all runs of one search may read together.
_BUDGET = 16_000_000
_MOST_RUNGS, _FEWEST_RUNGS = 16, 7
_VIEWS = 3


class SearchPlan(NamedTuple):
    # The most resolutions to try, and the ratio between two neighbours on that ladder.
    rungs: int
    ratio: float
    # The networks to cluster at each resolution: the graph itself, then its affinity networks.
    views: int
    # Whether runs are long enough to gain from threads, and small enough to be in memory at once.
    side_by_side: bool

    def resolution(self, rung: float, origin: float = 1.0) -> float:
        """The resolution so many rungs above `origin`, short enough to read in a spec."""
        return float(f"{origin * self.ratio**rung:.3g}")


def plan_search(nodes: int, edges: int) -> SearchPlan:
    runs = _BUDGET // max(nodes + edges, 1)
    return SearchPlan(
        rungs=min(max(runs, _FEWEST_RUNGS), _MOST_RUNGS),
        ratio=2**0.5 if runs >= _MOST_RUNGS else 2.0,
        views=_VIEWS if runs >= _VIEWS * _MOST_RUNGS else 1,
        side_by_side=edges >= 4000 and runs >= _FEWEST_RUNGS,
    )
