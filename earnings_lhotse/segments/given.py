"""Segments from the times that a corpus gives, for which no model is needed."""

from earnings_lhotse.alignment.result import Word
from earnings_lhotse.segments.cutting import Segment
from earnings_lhotse.segments.gaps import LONG_PAUSE
from earnings_lhotse.text.transcript import Passage, Transcript


def cut_as_given(transcript: Transcript, duration: float, unit: str, max_duration: float | None) -> list[Segment]:
    """The corpus's own passages, joined into larger units on request. No model has judged them."""
    groups: list[list[Passage]] = []
    for passage in transcript.passages:
        if passage.start >= duration:
            continue
        first, last = (groups[-1][0], groups[-1][-1]) if groups else (passage, passage)
        same_turn = transcript.tokens[first.first].speaker == transcript.tokens[passage.first].speaker
        same_turn &= passage.start - last.end <= LONG_PAUSE and passage.end - first.start <= (max_duration or duration)
        same_turn &= not any(start < passage.start and last.end < end for start, end in transcript.ignored)
        if groups and (unit == "recording" or (unit == "speaker" and same_turn)):
            groups[-1].append(passage)
        else:
            groups.append([passage])
    segments = []
    for group in groups:
        start, end = (
            (0, duration) if unit == "recording" else (group[0].start, min(max(p.end for p in group), duration))
        )
        words = [
            Word(token, max(begins, start), min(ends, end), 1.0, "")
            for p in group
            for token, (begins, ends) in enumerate(
                p.word_times or [(p.start, p.end)] * (p.stop - p.first), start=p.first
            )
            if not transcript.tokens[token].is_marker
        ]
        tokens = range(group[0].first, group[-1].stop)
        flags = ("inaudible",) * any(transcript.tokens[token].hides_speech for token in tokens)
        is_timed = all(p.word_times for p in group) and all(word.start < word.end for word in words)
        segments += [Segment(words, tokens, start, end, None, flags, is_timed)] if words else []
    return segments
