"""Finding a transcript's tokens in a clip with CTC models, to within a frame or two."""

from collections.abc import Callable, Sequence

import numpy as np

from earnings_lhotse.acoustic.model import AcousticModel
from earnings_lhotse.acoustic.relay import Relay
from earnings_lhotse.acoustic.sketch import Sketch
from earnings_lhotse.acoustic.windows import NAT, cost_table, num_frames
from earnings_lhotse.alignment.ctc import Placement, build_graph, greedy, search, spell
from earnings_lhotse.alignment.doubts import MARGIN, Doubt, find_doubts
from earnings_lhotse.alignment.listen import heard_hesitation, heard_words, seconds, unexplained
from earnings_lhotse.alignment.result import DOUBTFUL, Heard, Word
from earnings_lhotse.audio import SAMPLE_RATE, Clip
from earnings_lhotse.text.sentences import sentence_ends
from earnings_lhotse.text.transcript import Token

Advance = Callable[[float], None]

# A sketch hears a phone in nearly every frame of a word, where the whole model has long blanks between its spikes.
_SKETCH_PAUSE_IN_WORD = 3 * NAT // 2
_TRUSTED_READING = 0.7
_DRIFT = 0.55  # seconds by which two models may differ about one word


def locate(
    models: Sequence[AcousticModel], clip: Clip, tokens: Sequence[Token], advance: Advance, *, thrifty: bool, drop: bool
) -> tuple[list[Word], list[Heard]]:
    """The spoken tokens from first spike to last, and what else was heard.

    `models` are any sketches, then the whole model. If `thrifty`, each hears only what the one before left in doubt.
    With `drop`, a token that the audio contradicts is left out, so that the model's own words can take its place.
    """
    ends = sentence_ends(tokens)
    words: dict[int, Word] = {}
    heard: list[Heard] = []
    hesitations: list[Heard] = []
    doubts = [Doubt(0, len(tokens), 0.0, clip.duration)]
    hear = Relay(models[0], clip).logits if isinstance(models[0], Sketch) else None
    for model in models:
        spans = [_frames(model, clip, doubt) for doubt in doubts]
        is_slowest = model is models[0 if thrifty else -1]
        table = cost_table(model, clip, spans, advance if is_slowest else lambda _: None, hear)
        remaining = []
        for doubt, (first, stop) in zip(doubts, spans, strict=True):
            placements = _place(model, tokens, ends, doubt, table[first:stop], first)
            earlier = {token: words.pop(token, None) for token in range(doubt.first, doubt.stop)}
            if drop and model is models[-1]:
                placements = [p for p in placements if not _is_contradicted(tokens[p.token], p)]
            gaps = _gaps(model, placements, first, stop, len(table))
            if isinstance(model, Sketch):
                found = [_word(model, placement) for placement in placements]
                if thrifty:
                    strays = [len(greedy(table[a:b], model.blank)[0]) for a, b in gaps]
                    remaining += find_doubts(doubt, tokens, found, strays)
                else:
                    remaining.append(doubt)
                    hesitations += [word for gap in gaps for word in heard_hesitation(model, table, *gap)]
            else:
                found = [_with_reading_of(earlier[p.token], _word(model, p)) for p in placements]
                heard += [word for gap in gaps for word in heard_words(model, table, *gap)]
            words.update((word.token, word) for word in found)
        doubts = remaining
    ordered = in_order([words[token] for token in sorted(words)], clip.duration)
    heard = unexplained(heard, ordered)  # at the edge of a doubt, the model can hear a word that is placed already
    return ordered, sorted(heard + unexplained(hesitations, [*ordered, *heard]))


def _frames(model: AcousticModel, clip: Clip, doubt: Doubt) -> tuple[int, int]:
    rate = SAMPLE_RATE / model.frame_samples
    return int(doubt.start * rate), min(int(doubt.end * rate) + 1, num_frames(model, clip))


def _gaps(
    model: AcousticModel, placements: list[Placement], first: int, stop: int, total: int
) -> list[tuple[int, int]]:
    """The frames before each placement and after the last.

    Where a doubt was cut out, the frames beyond its outer word are a neighbour's, unless that word has moved away.
    """
    margin, drift = (round(time * SAMPLE_RATE / model.frame_samples) for time in (MARGIN, MARGIN + _DRIFT))
    opens, closes = [first, *(p.stop_frame for p in placements)], [*(p.first_frame for p in placements), stop]
    if first > 0:
        opens[0] = first + margin if closes[0] - first > drift else closes[0]
    if stop < total:
        closes[-1] = stop - margin if stop - opens[-1] > drift else opens[-1]
    return list(zip(opens, closes, strict=True))


def _with_reading_of(sketched: Word | None, word: Word) -> Word:
    """A sketch hears which reading was said. The whole model often writes "two thousand twenty" for either."""
    if sketched and sketched.score >= _TRUSTED_READING and sketched.start < word.end and word.start < sketched.end:
        return word._replace(reading=sketched.reading)
    return word


def _place(
    model: AcousticModel, tokens: Sequence[Token], ends: list[bool], doubt: Doubt, table: np.ndarray, frame: int
) -> list[Placement]:
    """Search for a doubt's tokens in its frames, which begin at `frame`."""
    is_sketch = isinstance(model, Sketch)
    spellings = spell(tokens[doubt.first : doubt.stop], model.spell)
    graph = build_graph(
        spellings, ends[doubt.first : doubt.stop], model.blank, _SKETCH_PAUSE_IN_WORD if is_sketch else 1
    )
    softening = 0.5 if is_sketch else 1  # a sketch misses phones even of words that are right
    return [
        Placement(doubt.first + token, reading, frame + first, frame + stop, round(score**softening, 3))
        for token, reading, first, stop, score in search(graph, table)
    ]


def _is_contradicted(token: Token, placement: Placement) -> bool:
    """Names and figures get the benefit of the doubt: the transcriber knows them better than the model does."""
    return placement.score < (DOUBTFUL if token.text.islower() else DOUBTFUL / 4)


def _word(model: AcousticModel, placement: Placement) -> Word:
    token, reading, first, stop, score = placement
    return Word(token, seconds(model, first), seconds(model, stop), score, reading)


def in_order(words: list[Word], duration: float) -> list[Word]:
    """Where two models meet, and at the clip's end, their frames can overlap by a little."""
    shortest = 0.02
    ordered: list[Word] = []
    for word in reversed(words):
        end = min(word.end, ordered[-1].start if ordered else int(duration * 100) / 100)
        if end >= shortest:
            ordered.append(word._replace(start=round(min(word.start, end - shortest), 2), end=round(end, 2)))
    return ordered[::-1]
