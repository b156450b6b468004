"""How far `auto` searches. The network's size decides, so that the clock changes no result."""

from typing import NamedTuple

# The nodes and edges that all runs of one search may read together.
_BUDGET = 12_000_000
# A ladder of this many rungs spans a factor of 180 at the finest ratio.
_FULL = 16
_FEWEST_RUNGS, _MOST_RUNGS = 6, 32
_VIEWS = 3
# A shorter run gains less from a thread than the pool costs.
_THREADS_FROM_EDGES = 4000


class SearchPlan(NamedTuple):
    # The most resolutions to try, and the ratio between two neighbours on that ladder.
    rungs: int
    ratio: float
    # The networks to cluster at each resolution: the graph itself, then its affinity networks.
    views: int
    # Whether runs go on threads. Those of the largest networks do not, to save memory.
    side_by_side: bool

    @property
    def usual_runs(self) -> int:
        """Few searches use more than a full ladder. The winner runs once more."""
        return min(self.rungs, _FULL) * self.views + 1

    def resolution(self, rung: int, origin: float = 1.0) -> float:
        """The resolution so many rungs above `origin`, short enough to read in a spec."""
        return float(f"{origin * self.ratio**rung:.3g}")


def plan_search(nodes: int, edges: int) -> SearchPlan:
    runs = _BUDGET // max(nodes + edges, 1)
    views = _VIEWS if runs >= _VIEWS * _FULL else 1
    return SearchPlan(
        rungs=min(max(runs // views, _FEWEST_RUNGS), _MOST_RUNGS),
        ratio=2**0.5 if runs >= _FULL else 2.0,
        views=views,
        side_by_side=edges >= _THREADS_FROM_EDGES and runs >= _FEWEST_RUNGS // 2,
    )
