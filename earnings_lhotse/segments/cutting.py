"""Cutting a recording's words into sentences, speaker turns or one whole."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from statistics import fmean

from earnings_lhotse.alignment.result import DOUBTFUL, Alignment, Heard, Word
from earnings_lhotse.text.sentences import sentence_ends
from earnings_lhotse.text.transcript import Passage, Transcript

SENTENCE_SECONDS = 30.0
LONG_PAUSE = 4.0  # seconds without a word, be it silence or music, that no sentence or turn spans
_ROOM = 0.25  # seconds of pause kept at each end
_LONG_ASIDE = 3  # words that are not in the text, in a row, that no sentence or turn spans
_LOW_SCORE = 0.55
_HESITATIONS = {"uh", "um", "er", "ah", "eh", "hmm", "mm", "mm-hmm", "uh-huh"}


@dataclass(frozen=True)
class Segment:
    words: Sequence[Word]
    tokens: range  # of the transcript, with the markers and the unspoken tokens that belong to it
    start: float
    end: float
    score: float | None = None  # None where no model judged it
    flags: tuple[str, ...] = ()
    has_word_times: bool = True


def cut(
    transcript: Transcript, alignment: Alignment, duration: float, unit: str, max_duration: float | None, agreed: bool
) -> list[Segment]:
    """Every word in exactly one segment. With `agreed`, segments also part wherever text and audio differ."""
    ends = sentence_ends(transcript.tokens)
    sentences = [0, *accumulate(ends)]
    whole = Passage(0, len(transcript.tokens), 0.0, duration)
    if unit == "recording":
        cutter = _Cutter(transcript, sentences, whole, alignment.words, alignment.heard)
        return [cutter.segment(range(len(alignment.words)), whole=True)] if alignment.words else []
    limit = max_duration or (SENTENCE_SECONDS if unit == "sentence" else float("inf"))
    tokens = [word.token for word in alignment.words]
    segments: list[Segment] = []
    for passage in transcript.passages or [whole]:
        words = alignment.words[bisect_left(tokens, passage.first) : bisect_left(tokens, passage.stop)]
        cutter = _Cutter(
            transcript, sentences, passage._replace(end=min(passage.end, duration)), words, alignment.heard
        )
        for run in cutter.runs(agreed):
            pieces = [piece for sentence in cutter.sentences(run) for piece in cutter.split(sentence, limit)]
            segments += map(cutter.segment, pieces if unit == "sentence" else cutter.pack(pieces, limit))
    return segments


class _Cutter:
    """The words of one passage. Gap i lies before word i, and pieces are ranges of words."""

    def __init__(
        self, transcript: Transcript, sentences: list[int], passage: Passage, words: list[Word], heard: list[Heard]
    ) -> None:
        self._tokens, self._sentences, self._passage, self._words = transcript.tokens, sentences, passage, words
        self._opens = [passage.start, *(word.end for word in words)]
        self._closes = [*(word.start for word in words), passage.end]
        self._asides: list[list[Heard]] = [[] for _ in self._opens]
        middles = [(word.start + word.end) / 2 for word in words]
        for word in heard[bisect_left(heard, (passage.start,)) : bisect_left(heard, (passage.end,))]:
            self._asides[bisect_left(middles, (word.start + word.end) / 2)].append(word)
        places = [passage.first - 1, *(word.token for word in words), passage.stop]
        self._passed = [range(before + 1, after) for before, after in pairwise(places)]  # markers, and unspoken tokens

    def runs(self, agreed: bool) -> Iterator[range]:
        """Stretches of one speaker that nothing interrupts."""
        breaks = [gap for gap in range(1, len(self._words)) if self._interrupts(gap) or (agreed and self._differs(gap))]
        return (range(first, stop) for first, stop in pairwise([0, *breaks, len(self._words)]) if stop)

    def sentences(self, run: range) -> Iterator[range]:
        for _, group in groupby(run, key=lambda index: self._sentences[self._words[index].token]):
            members = list(group)
            yield range(members[0], members[-1] + 1)

    def split(self, piece: range, limit: float) -> Iterator[range]:
        """Pieces within `limit`, parted at long pauses and punctuation, and not far from the middle."""
        start, end = self._edges(piece)
        if end - start <= limit or len(piece) == 1:
            yield piece
            return

        def merit(gap: int) -> float:
            balance = min(self._opens[gap] - start, end - self._closes[gap]) / (end - start)
            marked = bool(self._tokens[self._words[gap - 1].token].punctuation)
            return (0.05 + self._closes[gap] - self._opens[gap] + 0.15 * marked) * min(balance, 0.25) + balance / 1000

        best = max(piece[1:], key=merit)
        yield from self.split(range(piece.start, best), limit)
        yield from self.split(range(best, piece.stop), limit)

    def pack(self, pieces: list[range], limit: float) -> list[range]:
        packed = pieces[:1]
        for piece in pieces[1:]:
            start, end = self._edges(joined := range(packed[-1].start, piece.stop))
            packed[-1:] = [joined] if end - start <= limit else [packed[-1], piece]
        return packed

    def segment(self, piece: range, whole: bool = False) -> Segment:
        words = self._words[piece.start : piece.stop]
        gaps = range(len(words) + 1) if whole else piece[1:]
        tokens = range(len(self._tokens)) if whole else self._token_range(piece)
        score = round(fmean(word.score for word in words), 3)
        found = {
            "low_score": score < _LOW_SCORE,
            "doubtful_word": any(map(self._is_doubtful, words)),
            "extra_speech": any(
                word.text.lower() not in _HESITATIONS
                for gap in gaps
                if not self._is_marked(gap)
                for word in self._asides[gap]
            ),
            "unspoken_text": any(map(self._skips, gaps)),
            "inaudible": any(self._tokens[token].hides_speech for token in tokens),
        }
        start, end = (self._passage.start, self._passage.end) if whole else self._edges(piece)
        return Segment(words, tokens, start, end, score, tuple(flag for flag, holds in found.items() if holds))

    def _edges(self, piece: range) -> tuple[float, float]:
        """A little into the pause on each side, and at most half way to any other speech."""
        start, end = self._closes[piece.start], self._opens[piece.stop]
        before, after = self._asides[piece.start], self._asides[piece.stop]
        earliest = (
            ((before[-1].end if before else self._opens[piece.start]) + start) / 2 if piece.start or before else 0
        )
        latest = (end + (after[0].start if after else self._closes[piece.stop])) / 2
        if piece.stop == len(self._words) and not after:
            latest = self._passage.end
        start = min(max(start - _ROOM, earliest, self._passage.start), start)
        return round(start, 3), min(round(max(min(end + _ROOM, latest), end), 3), self._passage.end)

    def _token_range(self, piece: range) -> range:
        """From the first word to the last, and on over any markers that begin or end their sentences."""
        first, last = self._words[piece.start].token, self._words[piece[-1]].token
        before, after = self._passed[piece.start], self._passed[piece.stop]

        def joins(token: int, word: int) -> bool:
            return self._tokens[token].is_marker and self._sentences[token] == self._sentences[word]

        while first - 1 in before and joins(first - 1, first):
            first -= 1
        while last + 1 in after and joins(last + 1, last):
            last += 1
        return range(first, last + 1)

    def _interrupts(self, gap: int) -> bool:
        pause, passed = self._closes[gap] - self._opens[gap], self._passed[gap]
        speakers = {self._tokens[t].speaker for t in (self._words[gap - 1].token, *passed, self._words[gap].token)}
        is_aside = len(self._asides[gap]) >= _LONG_ASIDE * (3 if self._is_marked(gap) else 1)
        return len(speakers) > 1 or pause > LONG_PAUSE or is_aside or (self._skips(gap) and pause > 1)

    def _differs(self, gap: int) -> bool:
        doubtful = any(word.score < DOUBTFUL for word in self._words[gap - 1 : gap + 1])
        return doubtful or bool(self._asides[gap]) or bool(self._passed[gap])

    def _is_marked(self, gap: int) -> bool:
        return any(self._tokens[token].hides_speech for token in self._passed[gap])

    def _skips(self, gap: int) -> bool:
        return any(not self._tokens[token].is_marker for token in self._passed[gap])

    def _is_doubtful(self, word: Word) -> bool:
        """Models often leave out hesitations and cut-off words, so a low score says little about those."""
        return (
            word.score < DOUBTFUL
            and word.reading.lower() not in _HESITATIONS
            and self._tokens[word.token].text[-1] != "-"
        )
