"""Runs kernels side by side. Results come back in order, so the thread count changes none."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from coterie.progress import Progress

Block = TypeVar("Block")
Outcome = TypeVar("Outcome")


def thread_count() -> int:
    return int(os.environ.get("COTERIE_THREADS") or os.cpu_count() or 1)


def map_blocks(
    function: Callable[[Block], Outcome], blocks: Sequence[Block], progress: Progress
) -> Iterator[Outcome]:
    """Yield `function(block)` for each block in turn, reporting progress between blocks.

    The pool lives for one call, so a worker's parent holds no threads when it forks. A single
    block runs on the calling thread: small graphs should come as one.
    """
    threads = min(thread_count(), len(blocks)) if len(blocks) > 1 else 1
    pool = ThreadPoolExecutor(threads) if threads > 1 else None
    try:
        outcomes = pool.map(function, blocks) if pool else map(function, blocks)
        for done, outcome in enumerate(outcomes, 1):
            progress.report(done / len(blocks))
            yield outcome
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)
