"""Choosing the stretches of a sketched alignment that a deeper model must hear."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from earnings_lhotse.alignment.result import Word
from earnings_lhotse.text.transcript import Token

_SURE = 0.7  # the score of a word that may stand at the edge of a doubt
_ODD_WORD = 0.4
_WEAK_RUN, _RUN = 0.65, 5  # the mean score of a few words in a row that may all be wrong
_STRAYS = 4  # phones between two words, that may be another word
_ASTRAY = 2  # words on each side of a skip or of strays, which may have been drawn to the wrong sounds
_CONTEXT = 1.6  # seconds that the model hears around a doubt, so also the gap across which two are cheaper as one
MARGIN = 0.16  # seconds around the words at a doubt's edges, which may hold some of their neighbours


class Doubt(NamedTuple):
    """Tokens `first` to `stop`, and the time that holds them."""

    first: int
    stop: int
    start: float
    end: float


def find_doubts(within: Doubt, tokens: Sequence[Token], words: Sequence[Word], strays: Sequence[int]) -> list[Doubt]:
    """Every stretch that could change what is in a cut, or a flag on it.

    `strays` counts the phones that were heard before each word, and after the last.
    """
    places = [within.first - 1, *(word.token for word in words), within.stop]
    skips = [any(not token.is_marker for token in tokens[a + 1 : b]) for a, b in pairwise(places)]
    scores = np.array([*(word.score for word in words), 1.0])
    weak_runs = np.convolve(scores - _WEAK_RUN, np.ones(_RUN), "full")[_RUN - 1 :] < 0
    in_weak_run = np.convolve(weak_runs, np.ones(_RUN), "full")[: len(scores)] > 0
    # Entry i is about word i and the gap before it.
    breaks = np.array(skips) | (np.array(strays) >= _STRAYS)
    near_break = np.convolve(breaks, np.ones(2 * _ASTRAY + 1), "full")[_ASTRAY:-_ASTRAY] > 0
    is_doubted = near_break | (in_weak_run & (scores < _SURE)) | (scores < _ODD_WORD)

    doubts = []
    for left, right in pairwise([-1, *np.flatnonzero(scores >= _SURE).tolist()]):
        if is_doubted[left + 1 : right + 1].any():
            first, stop = max(places[left + 1], within.first), min(places[right + 1] + 1, within.stop)
            start = max(words[left].start - MARGIN, within.start) if left >= 0 else within.start
            end = min(words[right].end + MARGIN, within.end) if right < len(words) else within.end
            doubts.append(Doubt(first, stop, start, end))
    return _merged(doubts)


def _merged(doubts: list[Doubt]) -> list[Doubt]:
    merged = doubts[:1]
    for doubt in doubts[1:]:
        if doubt.start - merged[-1].end < _CONTEXT:
            merged[-1] = merged[-1]._replace(stop=doubt.stop, end=doubt.end)
        else:
            merged.append(doubt)
    return merged
