"""Formats that annotate whole recordings. Times in them count from the start of the recording."""

import html
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from lhotse import MonoCut
from lhotse.supervision import AlignmentItem
from praatio.textgrid import IntervalTier, Textgrid

_SCLITE_SYNTAX = str.maketrans("", "", "(){}")  # these would make words optional, or alternatives


def ctm_lines(cuts: Sequence[MonoCut]) -> Iterator[str]:
    for word in sorted((word for cut in cuts for word in _words(cut)), key=lambda word: word.start):
        parts = word.symbol.translate(_SCLITE_SYNTAX).split()  # a number in spoken form is several words
        share, score = word.duration / len(parts), "" if word.score is None else f" {word.score:.3f}"
        for index, part in enumerate(parts):
            yield f"{_field(cuts[0].recording_id)} 1 {word.start + index * share:.3f} {share:.3f} {part}{score}\n"


def stm_lines(cuts: Sequence[MonoCut]) -> Iterator[str]:
    for cut in cuts:
        text = cut.supervisions[0].text.translate(_SCLITE_SYNTAX)
        yield f"{_field(cut.recording_id)} 1 {_field(_speaker(cut))} {cut.start:.3f} {cut.end:.3f} <o> {text}\n"


def rttm_lines(cuts: Sequence[MonoCut]) -> Iterator[str]:
    for cut in cuts:
        times = f"{cut.start:.3f} {cut.duration:.3f}"
        yield f"SPEAKER {_field(cut.recording_id)} 1 {times} <NA> <NA> {_field(_speaker(cut))} <NA> <NA>\n"


def write_textgrid(cuts: Sequence[MonoCut], path: Path) -> None:
    """A tier of segments and a tier of words for each speaker, and more of them where a speaker's segments overlap."""
    lanes: dict[str, list[MonoCut]] = defaultdict(list)
    for cut in cuts:
        name = _speaker(cut)
        while lanes[name] and lanes[name][-1].end > cut.start:
            name += "+"
        lanes[name].append(cut)
    grid, duration = Textgrid(), cuts[0].recording.duration
    for name, members in lanes.items():
        segments = [(cut.start, cut.end, cut.supervisions[0].text) for cut in members]
        words = [(word.start, word.end, word.symbol) for cut in members for word in _words(cut)]
        for kind, entries in (("segments", segments), ("words", words)):
            rounded = [(round(start, 6), min(round(end, 6), duration), text) for start, end, text in entries]
            grid.addTier(IntervalTier(f"{name} - {kind}", rounded, 0, duration))
    grid.save(str(path), "long_textgrid", includeBlankSpaces=True)


def write_webvtt(cuts: Sequence[MonoCut], path: Path) -> None:
    """A cue for each segment, with a time tag before each word but the first."""
    cues = ["WEBVTT\n"]
    for cut in cuts:
        tagged = [f"<{_clock(word.start)}>" * bool(i) + _cue_text(word.symbol) for i, word in enumerate(_words(cut))]
        voice = f"<v {_cue_text(speaker)}>" if (speaker := cut.supervisions[0].speaker) else ""
        text = " ".join(tagged) or _cue_text(cut.supervisions[0].text)
        cues.append(f"{_clock(cut.start)} --> {_clock(cut.end)}\n{voice}{text}\n")
    path.write_text("\n".join(cues), encoding="utf-8")


def _words(cut: MonoCut) -> list[AlignmentItem]:
    return (cut.supervisions[0].alignment or {}).get("word", [])


def _speaker(cut: MonoCut) -> str:
    return cut.supervisions[0].speaker or cut.recording_id


def _field(text: str) -> str:
    return "_".join(text.split()).replace(";;", "__")


def _cue_text(text: str) -> str:
    return html.escape(" ".join(text.split()), quote=False)


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02d}:{minutes % 60:02d}:{milliseconds / 1000:06.3f}"
