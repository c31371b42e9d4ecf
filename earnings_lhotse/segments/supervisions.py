"""Segments as Lhotse supervisions."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from lhotse import SupervisionSegment
from lhotse.supervision import AlignmentItem

from earnings_lhotse.corpora.source import Source
from earnings_lhotse.options import Options
from earnings_lhotse.segments.cutting import Segment
from earnings_lhotse.segments.wording import wording
from earnings_lhotse.text.transcript import Span, Transcript

_LONGEST_SPAN = 100  # tokens


def supervisions(
    source: Source, transcript: Transcript, segments: Sequence[Segment], options: Options
) -> Iterator[SupervisionSegment]:
    """One for each segment. Ids name the tokens that they span, so an id means the same text in every run."""
    spans = {"tags": sorted(transcript.tags), "entities": sorted(transcript.entities)}
    seen: Counter[str] = Counter()
    for segment in segments:
        name = f"{source.id}-{segment.words[0].token:05d}-{segment.words[-1].token:05d}"
        seen[name] += 1  # more than once only if inserted words part one token's segment
        written, spoken = wording(segment, transcript.tokens, options)
        symbols = spoken if options.text_form == "spoken" else written
        tokens = transcript.tokens[segment.tokens.start : segment.tokens.stop]
        custom: dict[str, Any] = {"flags": list(segment.flags), "spoken_text": " ".join(spoken)}
        if segment.score is not None:
            custom["score"] = segment.score
        if markers := [token.text for token in tokens if token.is_marker]:
            custom["markers"] = markers
        if options.verbatimize:
            custom["inserted_words"] = [index for index, word in enumerate(segment.words) if word.inserted]
            kept = {word.token for word in segment.words if not word.inserted}
            dropped = (transcript.tokens[index] for index in segment.tokens if index not in kept)
            custom["dropped_words"] = [token.text for token in dropped if not token.is_marker]
        if transcript.ignored and options.segment_by == "recording":
            custom["ignored"] = [list(span) for span in transcript.ignored]
        if "tags" in options.nemo_fields or "entities" in options.nemo_fields:
            custom |= {kind: _spans(found, segment, symbols) for kind, found in spans.items()}

        speakers = {transcript.tokens[word.token].speaker for word in segment.words}
        speaker = speakers.pop() if len(speakers) == 1 and options.include_speaker_info else None
        if speaker in transcript.speaker_names and "speaker_name" in options.nemo_fields:
            custom["speaker_name"] = transcript.speaker_names[speaker]
        items = [
            AlignmentItem(symbol, w.start, round(w.end - w.start, 7), None if segment.score is None else w.score)
            for symbol, w in zip(symbols, segment.words, strict=True)
        ]
        yield SupervisionSegment(
            id=name if seen[name] == 1 else f"{name}-{seen[name]}",
            recording_id=source.id,
            start=segment.start,
            duration=round(segment.end - segment.start, 7),
            text=" ".join(symbols),
            language="English",
            speaker=speaker if source.shares_speakers or speaker is None else f"{source.id}-{speaker}",
            gender=source.metadata.get("gender") if speaker else None,
            custom=custom,
            alignment={"word": items} if segment.has_word_times else None,
        )


def _spans(spans: Sequence[Span], segment: Segment, symbols: list[str]) -> list[dict[str, Any]]:
    """The spans that reach into a segment. One that runs on into another segment is `partial` in both."""
    places = [word.token for word in segment.words]
    found = []
    for span in spans[bisect_left(spans, (places[0] - _LONGEST_SPAN,)) : bisect_left(spans, (places[-1] + 1,))]:
        first, stop = bisect_left(places, span.first), bisect_left(places, span.stop)
        if first < stop:
            found.append(
                {
                    "type": span.label,
                    "text": " ".join(symbols[first:stop]).rstrip(",.?!;:…"),
                    "words": [first, stop],
                    "start": segment.words[first].start,
                    "end": segment.words[stop - 1].end,
                }
                | ({"partial": True} if span.first < segment.tokens.start or span.stop > segment.tokens.stop else {})
            )
    return found
