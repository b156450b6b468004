"""Times one contestant in a process of its own, so that its threads and peak memory are its own."""

import os
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean, median_low
from time import perf_counter, process_time, thread_time
from typing import NamedTuple
from unittest.mock import patch

from benchmarks import graphs
from benchmarks.race import Race, Runner

OURS = "Coterie"
# Repeats stop once they have taken this long, so a slow run is made once.
PATIENCE_SECONDS = 5.0
# A call of a few milliseconds is repeated for at least this long, since its first runs are cold.
_LEAST_SECONDS = 0.3
_THREAD_VARIABLES = ("COTERIE_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")


class Entry(NamedTuple):
    """Names a contestant, so that another process can find it."""

    module: str
    race: str
    name: str


class Measurement(NamedTuple):
    seconds: float
    peak_bytes: int
    quality: float | None
    threads: int
    # Whether other threads than the caller's took a real share of the work.
    threaded: bool


class Contestant:
    """Keeps one process for each thread count, so that start-up is paid once in a race."""

    def __init__(self, entry: Entry, threads: int, repeats: int) -> None:
        self._entry, self._threads, self._repeats = entry, threads, repeats
        self._pools: dict[int, ProcessPoolExecutor] = {}

    def measure(self, graph: str) -> Measurement:
        """On all threads. A peer that used them also runs on one, and its better time counts."""
        tries = [self._measure_on(graph, self._threads)]
        if self._entry.name != OURS and tries[0].threaded:
            tries.append(self._measure_on(graph, 1))
        return min(tries, key=lambda measurement: measurement.seconds)

    def close(self) -> None:
        for pool in self._pools.values():
            pool.shutdown()

    def _measure_on(self, graph: str, threads: int) -> Measurement:
        if threads not in self._pools:
            self._pools[threads] = ProcessPoolExecutor(1, get_context("spawn"))
        # The first `submit` starts the process, and libraries read these as they load.
        with patch.dict(os.environ, dict.fromkeys(_THREAD_VARIABLES, str(threads))):
            run = self._pools[threads].submit(_measure, self._entry, graph, threads, self._repeats)
        return run.result()


def races_in(module: str) -> dict[str, Race]:
    return {race.name: race for race in import_module(module).RACES}


@cache
def _warm(entry: Entry) -> tuple[Race, Runner]:
    race = races_in(entry.module)[entry.race]
    runner = race.ours if entry.name == OURS else race.peers[entry.name]
    runner(graphs.load(graphs.TINY))()
    return race, runner


def _measure(entry: Entry, name: str, threads: int, repeats: int) -> Measurement:
    race, runner = _warm(entry)
    graph = graphs.load(name)
    call = runner(graph)
    _reset_peak_memory()
    walls, qualities, elsewhere, peak = [], [], 0.0, 0
    while sum(walls) < (PATIENCE_SECONDS if len(walls) < repeats else _LEAST_SECONDS):
        elsewhere -= _other_threads_seconds()
        began = perf_counter()
        answer = call()
        walls.append(perf_counter() - began)
        elsewhere += _other_threads_seconds()
        peak = peak or _peak_memory()  # before scoring adds to it
        if race.quality and len(walls) <= repeats:
            qualities.append(race.quality[1](graph, answer))
        del answer
    quality = fmean(qualities) if qualities else None
    return Measurement(median_low(walls), peak, quality, threads, elsewhere > sum(walls) / 20)


def _other_threads_seconds() -> float:
    return process_time() - thread_time()


def _reset_peak_memory() -> None:
    """Linux lowers the process's high-water mark to what it holds now."""
    Path("/proc/self/clear_refs").write_text("5")


def _peak_memory() -> int:
    status = Path("/proc/self/status").read_text()
    return 1024 * int(status.partition("VmHWM:")[2].split()[0])
