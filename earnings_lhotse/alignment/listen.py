"""What a model hears by itself in the frames between the transcript's words."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from earnings_lhotse.acoustic.model import AcousticModel
from earnings_lhotse.alignment.ctc import greedy
from earnings_lhotse.alignment.result import Heard, Word
from earnings_lhotse.audio import SAMPLE_RATE

_HESITATION = re.compile(r"(?:HH )?(?:AH|AA|AE|AO|EH|ER)(?: AH)?( M| N)?")
_SHORTEST_HESITATION = 0.16  # seconds between the words around it


def heard_words(model: AcousticModel, table: np.ndarray, first: int, stop: int) -> list[Heard]:
    """The model's own words in frames `first` to `stop`, without the tail of a word that began before them."""
    units, frames = (array.tolist() for array in greedy(table[first:stop], model.blank))
    if not units:
        return []
    # A unit begins a word if it decodes to a space between its predecessor and a following "a".
    filler = model.spell("a")[0][-1]
    triples = ([before, unit, filler] for before, unit in pairwise([filler, *units]))
    starts = [index for index, triple in enumerate(triples) if " " in model.decode(triple).removesuffix(" a")]
    heard = []
    for start, end in pairwise([*starts, len(units)]):
        text = "".join(c for c in model.decode(units[start:end]) if c.isalpha() or c == "'")
        if text.strip("'"):
            heard.append(
                Heard(seconds(model, first + frames[start]), seconds(model, first + frames[end - 1] + 1), text)
            )
    return heard


def heard_hesitation(sketch: AcousticModel, table: np.ndarray, first: int, stop: int) -> list[Heard]:
    """An "uh" or "um" that fills these frames. The whole model was taught to leave most of them out."""
    if seconds(sketch, stop - first) < _SHORTEST_HESITATION:
        return []
    units, frames = (array.tolist() for array in greedy(table[first:stop], sketch.blank))
    if not (match := _HESITATION.fullmatch(sketch.decode(units))):
        return []
    return [
        Heard(seconds(sketch, first + frames[0]), seconds(sketch, first + frames[-1] + 2), "um" if match[1] else "uh")
    ]


def unexplained(heard: list[Heard], others: Sequence[Word | Heard]) -> list[Heard]:
    """The heard words that overlap none of the others."""
    spans = sorted((word.start, word.end) for word in others)
    latest = ((word, bisect_left(spans, (word.end,))) for word in heard)
    return [word for word, place in latest if not place or spans[place - 1][1] <= word.start]


def seconds(model: AcousticModel, frames: int) -> float:
    return frames * model.frame_samples / SAMPLE_RATE
