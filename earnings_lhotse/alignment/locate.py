"""Finding a transcript's tokens in a clip with a CTC model, to within a frame or two."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from earnings_lhotse.acoustic.model import AcousticModel
from earnings_lhotse.acoustic.windows import cost_table, num_frames
from earnings_lhotse.alignment.ctc import Placement, Spellings, build_graph, greedy, search, spell
from earnings_lhotse.alignment.doubts import Doubt, find_doubts
from earnings_lhotse.alignment.result import DOUBTFUL, Heard, Word
from earnings_lhotse.audio import SAMPLE_RATE, Clip
from earnings_lhotse.text.sentences import sentence_ends
from earnings_lhotse.text.transcript import Token

Advance = Callable[[float], None]


def locate(
    model: AcousticModel,
    sketch: AcousticModel | None,
    clip: Clip,
    tokens: Sequence[Token],
    advance: Advance,
    drop: bool,
) -> tuple[list[Word], list[Heard]]:
    """The spoken tokens from first spike to last, and what else the model heard.

    Given a `sketch`, the model hears only the stretches that the sketch leaves in doubt.
    With `drop`, a token that the audio contradicts is left out, so that the model's own words can take its place.
    """
    ends = sentence_ends(tokens)
    words: dict[int, Word] = {}
    doubts = [Doubt(0, len(tokens), 0.0, clip.duration)]
    if sketch:
        table = cost_table(sketch, clip, [(0, num_frames(sketch, clip))], advance)
        placements = search(build_graph(spell(tokens, sketch.encode), ends, sketch.blank), table)
        # The sketch misses phones of words that are right, so its scores are softened to match the model's.
        words = {p.token: _word(sketch, p._replace(score=round(p.score**0.5, 3))) for p in placements}
        strays = [len(greedy(table[first:stop], sketch.blank)[0]) for first, stop in _between(placements, len(table))]
        doubts = find_doubts(tokens, list(words.values()), strays, clip.duration)

    rate, total = SAMPLE_RATE / model.frame_samples, num_frames(model, clip)
    spans = [(int(doubt.start * rate), min(int(doubt.end * rate) + 1, total)) for doubt in doubts]
    table = cost_table(model, clip, spans, (lambda _: None) if sketch else advance)
    heard: list[Heard] = []
    for doubt, (first, stop) in zip(doubts, spans, strict=True):
        spellings = spell(tokens[doubt.first : doubt.stop], model.encode)
        placements = _search_doubt(
            spellings, ends[doubt.first : doubt.stop], model.blank, table[first:stop], doubt, first
        )
        if drop:
            placements = [p for p in placements if not _is_contradicted(tokens[p.token], p)]
        for token in range(doubt.first, doubt.stop):
            words.pop(token, None)
        words.update((p.token, _word(model, p)) for p in placements)
        gaps = list(_between(placements, stop, first))
        # At a doubt's edge the model hears the start of the next word, which is not untranscribed.
        for gap in gaps[bool(doubt.start and placements) : len(gaps) - bool(stop < total and placements)]:
            heard += _listen(model, table, *gap)
    return _in_order([words[token] for token in sorted(words)], clip.duration), heard


def _search_doubt(
    spellings: list[Spellings], ends: list[bool], blank: int, table: np.ndarray, doubt: Doubt, frame: int
) -> list[Placement]:
    return [
        p._replace(token=doubt.first + p.token, first_frame=frame + p.first_frame, stop_frame=frame + p.stop_frame)
        for p in search(build_graph(spellings, ends, blank), table)
    ]


def _is_contradicted(token: Token, placement: Placement) -> bool:
    """Names and figures get the benefit of the doubt: the transcriber knows them better than the model does."""
    return placement.score < (DOUBTFUL if token.text.islower() else DOUBTFUL / 4)


def _between(placements: list[Placement], stop: int, first: int = 0) -> Iterator[tuple[int, int]]:
    """The frames before each placement, and after the last."""
    return zip([first, *(p.stop_frame for p in placements)], [*(p.first_frame for p in placements), stop], strict=True)


def _word(model: AcousticModel, placement: Placement) -> Word:
    start, end = (frame * model.frame_samples / SAMPLE_RATE for frame in (placement.first_frame, placement.stop_frame))
    return Word(placement.token, start, end, placement.score, placement.reading)


def _listen(model: AcousticModel, table: np.ndarray, first: int, stop: int) -> list[Heard]:
    """The model's own words in some frames, without the tail of a word that began before them."""
    units, frames = (array.tolist() for array in greedy(table[first:stop], model.blank))
    if not units:
        return []
    before = [model.encode("a")[-1], *units]
    starts = [i for i, unit in enumerate(units) if " " in model.decode([before[i], unit, before[0]]).removesuffix(" a")]
    heard = []
    for start, end in pairwise([*starts, len(units)]):
        text = "".join(c for c in model.decode(units[start:end]) if c.isalpha() or c == "'")
        times = ((first + frame) * model.frame_samples / SAMPLE_RATE for frame in (frames[start], frames[end - 1] + 1))
        heard += [Heard(*times, text)] if text.strip("'") else []  # type: ignore[call-arg]
    return heard


def _in_order(words: list[Word], duration: float) -> list[Word]:
    """Where the two models meet, and at the clip's end, their frames can overlap by a little."""
    shortest = 0.02
    ordered: list[Word] = []
    for word in reversed(words):
        end = min(word.end, ordered[-1].start if ordered else int(duration * 100) / 100)
        if end >= shortest:
            ordered.append(word._replace(start=round(min(word.start, end - shortest), 2), end=round(end, 2)))
    return ordered[::-1]
