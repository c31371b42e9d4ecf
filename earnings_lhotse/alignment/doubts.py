"""Choosing the stretches of a sketched alignment that the whole model must hear."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from earnings_lhotse.alignment.result import Word
from earnings_lhotse.text.transcript import Token

_SURE = 0.7  # the score of a word that may stand at the edge of a doubt
_ODD_WORD = 0.4
_WEAK_RUN, _RUN = 0.45, 5  # the mean score of a few words in a row that may all be wrong
_FEW_STRAYS, _MANY_STRAYS = 4, 8  # phones between two words: a word, and perhaps a phrase
_SHARE, _ALLOWANCE = 0.025, 1.0  # of the clip, and seconds more, to spend on doubts about single words
_CONTEXT = 1.6  # seconds that the model hears around a doubt, so also the gap across which two are cheaper as one
_MARGIN = 0.16  # seconds around the words at a doubt's edges


class Doubt(NamedTuple):
    """Tokens `first` to `stop`, and the time that holds them."""

    first: int
    stop: int
    start: float
    end: float


def find_doubts(tokens: Sequence[Token], words: Sequence[Word], strays: Sequence[int], duration: float) -> list[Doubt]:
    """Every stretch that could change what is in a cut, and the oddest single words as far as a budget goes.

    `strays` counts the phones that were heard before each word, and after the last.
    """
    places = [-1, *(word.token for word in words), len(tokens)]
    skips = [any(not token.is_marker for token in tokens[a + 1 : b]) for a, b in pairwise(places)]
    scores = np.array([*(word.score for word in words), 1.0])
    weak_runs = np.convolve(scores - _WEAK_RUN, np.ones(_RUN), "full")[_RUN - 1 :] < 0
    in_weak_run = np.convolve(weak_runs, np.ones(_RUN), "full")[: len(scores)] > 0
    # Entry i is about word i and the gap before it. Below zero is a must, and lower is more urgent.
    trust = np.where(np.array(strays) >= _FEW_STRAYS, np.minimum(scores, _ODD_WORD / 2), scores)
    trust[np.array(skips) | (np.array(strays) >= _MANY_STRAYS) | (in_weak_run & (scores < _SURE))] = -1

    ranked = []
    for left, right in pairwise([-1, *np.flatnonzero(scores >= _SURE).tolist()]):
        if (worst := trust[left + 1 : right + 1].min()) < _ODD_WORD:
            first, start = (words[left].token, max(words[left].start - _MARGIN, 0)) if left >= 0 else (0, 0.0)
            end = words[right].end + _MARGIN if right < len(words) else duration
            ranked.append((worst, Doubt(first, min(places[right + 1] + 1, len(tokens)), start, end)))
    chosen, budget = [], _SHARE * duration + _ALLOWANCE
    for worst, doubt in sorted(ranked):
        if worst < 0 or budget > 0:
            chosen.append(doubt)
            budget -= (worst >= 0) * (doubt.end - doubt.start + _CONTEXT)
    return _merged(sorted(chosen))


def _merged(doubts: list[Doubt]) -> list[Doubt]:
    merged = doubts[:1]
    for doubt in doubts[1:]:
        if doubt.start - merged[-1].end < _CONTEXT:
            merged[-1] = merged[-1]._replace(stop=doubt.stop, end=doubt.end)
        else:
            merged.append(doubt)
    return merged
