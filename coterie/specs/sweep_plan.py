"""The distinct computations of a sweep, and how they are dealt to its parts."""

from collections import Counter
from math import gcd
from typing import NamedTuple

from coterie.specs.jobs import SweepJob

# α and β, in steps.
Point = tuple[int, int]


class Unit(NamedTuple):
    """One run of one algorithm."""

    # Its place in `SweepJob.algorithms`.
    algorithm: int
    # Where on the grid it runs; None is the baseline, the algorithm's default input.
    point: Point | None


def unit_of(spec: SweepJob, algorithm: int, point: Point | None) -> Unit:
    """The run that answers for a cell. Where scale cannot matter, one run serves a whole ratio."""
    chosen = spec.algorithms[algorithm]
    if point and chosen.scale_free and not spec.min_value:
        divisor = gcd(*point)
        factor = spec.divisions // (sum(point) // divisor)
        point = (point[0] // divisor * factor, point[1] // divisor * factor)
    return Unit(spec.algorithms.index(chosen), point)


def units(spec: SweepJob) -> list[Unit]:
    """Every distinct run, with those on the same point next to each other."""
    algorithms = range(len(spec.algorithms))
    cells = ((algorithm, point) for point in [None, *spec.grid()] for algorithm in algorithms)
    return sorted({unit_of(spec, *cell) for cell in cells}, key=lambda u: (u.point or (0, 0), u[0]))


def units_of_part(spec: SweepJob, index: int, count: int) -> list[Unit]:
    """One of `count` even shares. Points are dealt whole, so that each network is mixed once."""
    everything = units(spec)
    busiest_first = Counter(unit.point for unit in everything).most_common()
    own = {point for point, _ in busiest_first[index::count]}
    return [unit for unit in everything if unit.point in own]
