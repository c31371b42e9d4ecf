"""Spreading array work over the cores that torch may use."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")

_SHORT_SECONDS = 180


def in_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """`map`, with one single-threaded worker a core. Few results wait at a time, so memory stays flat."""
    cores = torch.get_num_threads()
    if cores == 1:
        yield from map(work, items)
        return
    running: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(cores, initializer=torch.set_num_threads, initargs=(1,))
    try:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 2 * cores:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(cores)  # the workers' setting is also the default for later threads


def map_by_length(
    work: Callable[[Item], Result], items: Sequence[Item], seconds: Callable[[Item], float]
) -> Iterator[tuple[Item, Result]]:
    """Each item with its result. Long items go one by one and spread their own work; short ones get a core each."""
    short = [item for item in items if seconds(item) < _SHORT_SECONDS]
    long = [item for item in items if seconds(item) >= _SHORT_SECONDS or len(short) == 1]
    yield from ((item, work(item)) for item in long)
    yield from in_threads(lambda item: (item, work(item)), short if len(short) > 1 else [])
