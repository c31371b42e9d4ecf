"""Where in the text the search may be at each frame.

Short runs of units that the model heard and that the text also has are chained in order. The band
follows that chain, so it is narrow where text and audio agree, and it finds the text again after any
amount of music or unspoken text, which a beam cannot promise.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

_SLACK = 12  # anchors on each side that may be wrong
_REACH = 120  # tokens on each side of the coming anchor, at most
_LINGER = 80  # frames after an anchor for which the band spans both it and the next, however far that is
_CANDIDATES = 32  # places that are tried for a common run: those nearest to where a steady speaker would be


def token_band(
    heard: Sequence[int], heard_frames: np.ndarray, spellings: Sequence[Sequence[int]], frames: int, run_length: int
) -> tuple[np.ndarray, np.ndarray]:
    """The first and last token allowed after 0, 1, ... `frames` frames. `spellings` has each token's units."""
    written = [unit for units in spellings for unit in units]
    owners = np.repeat(np.arange(len(spellings)), [len(units) for units in spellings])
    pairs = np.array(_longest_chain(_runs(heard, run_length), _runs(written, run_length)), np.int64).reshape(-1, 2)
    times = np.concatenate([[0], heard_frames[pairs[:, 0]], [frames]])
    tokens = np.concatenate([[0], owners[pairs[:, 1]], [len(spellings)]])

    now = np.arange(frames + 1)
    previous = np.searchsorted(times, now, side="right") - 1
    behind, ahead = (tokens[np.searchsorted(times[:-1], now - lag)] for lag in (_LINGER, -1))
    first = np.maximum(tokens[np.maximum(previous - _SLACK, 0)], behind - _REACH)
    last = np.minimum(tokens[np.minimum(previous + 1 + _SLACK, len(tokens) - 1)], ahead + _REACH)
    first[0], last[-1] = 0, len(spellings)
    return first, last


def _runs(units: Sequence[int], length: int) -> list[tuple[int, ...]]:
    return list(zip(*(units[shift:] for shift in range(length)), strict=False))


def _longest_chain(heard: Sequence[tuple], written: Sequence[tuple]) -> list[tuple[int, int]]:
    """The longest rising sequence of (place in `heard`, place in `written`) with equal runs, by patience sorting."""
    places = defaultdict(list)
    for place, run in enumerate(written):
        places[run].append(place)
    tails: list[int] = []  # the smallest last place of a chain of each length
    links: list[tuple] = [()]  # and that chain, as (heard, written, rest of the chain)
    for index, run in enumerate(heard):
        candidates = places.get(run, [])
        first = max(bisect_left(candidates, index * len(written) // len(heard)) - _CANDIDATES // 2, 0)
        for place in reversed(candidates[first : first + _CANDIDATES]):
            length = bisect_left(tails, place)
            if tails[length : length + 1] != [place]:
                tails[length : length + 1] = [place]
                links[length + 1 : length + 2] = [(index, place, links[length])]
    chain, link = [], links[-1]
    while link:
        chain.append(link[:2])
        link = link[2]
    return chain[::-1]
