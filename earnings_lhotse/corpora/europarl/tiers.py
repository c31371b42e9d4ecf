"""A speech's transcript from any of its formats: JSON, STM, DFXP or SRT."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import srt

from earnings_lhotse.errors import InputError
from earnings_lhotse.files import read_json, read_text
from earnings_lhotse.text.transcript import Passage, Token, Transcript, check_count, tokenize

IGNORED = "ignore_time_segment_in_scoring"
_SILENCE = re.compile(r"~SIL\w*~?|\[silence\]", re.IGNORECASE)
_SPOKEN_AND_INTENDED = re.compile(r"(?<!\S)/([^/]+)/[^/]*/")
_KNOWN_MARKERS = {"[hesitation]", "<unk>", "[unknown]"}


class Cue(NamedTuple):
    """A segment as a file has it. Each item is some text, with its own times if the file gives them."""

    start: float
    end: float
    items: Sequence[tuple[str, tuple[float, float] | None]]


def read_tier(path: Path, speaker: str | None, keep_times: bool) -> Transcript:
    reader = {".json": _json_cues, ".dfxp": _dfxp_cues, ".srt": _srt_cues}[path.suffix.lower()]
    return to_transcript(list(reader(path)), path, speaker, keep_times)


def read_stm(path: Path) -> dict[str, list[Cue]]:
    """The cues of each speech, by file stem."""
    cues = defaultdict(list)
    for line, row in enumerate(read_text(path).split("\n"), start=1):
        if row.strip() and not row.lstrip().startswith(";;"):
            fields = row.split()
            if len(fields) < 5:
                raise InputError(f"{path}, line {line}: an STM row needs at least five fields. Mend the row.")
            start, end = (_seconds(field, f"{path}, line {line}") for field in fields[3:5])
            cues[fields[0]].append(Cue(start, end, [(" ".join(fields[6:]), None)]))
    return cues


def to_transcript(cues: Iterable[Cue], path: Path, speaker: str | None, keep_times: bool) -> Transcript:
    tokens: list[Token] = []
    passages, ignored = [], []
    for cue in sorted(cues, key=lambda cue: cue.start):
        text = " ".join(text for text, _ in cue.items)
        if text.strip().lower() == IGNORED:
            ignored.append((cue.start, cue.end))
        elif found := tokenize(_SPOKEN_AND_INTENDED.sub(r"\1", _SILENCE.sub(" ", text)), path, speaker):
            if cue.end <= cue.start:
                raise InputError(f"{path}: the segment at {cue.start} s ends at {cue.end} s. Mend its times.")
            spoken = [times for text, times in cue.items if times and any(map(str.isalnum, _SILENCE.sub("", text)))]
            one_each = len(spoken) == len(found) and all(times and " " not in text.strip() for text, times in cue.items)
            passages.append(
                Passage(len(tokens), len(tokens) + len(found), cue.start, cue.end, tuple(spoken) * one_each)
            )
            tokens += found
    check_count(len(tokens), path)
    strange = {token.text for token in tokens if token.is_marker and token.text.lower() not in _KNOWN_MARKERS}
    warnings = [f"{path}: unfamiliar markers were left out of the text: {', '.join(sorted(strange))}."] * bool(strange)
    warnings += [f"{path} has no words, so its speech has no supervision."] * (not tokens)
    return Transcript(tokens, passages if keep_times else (), ignored, warnings=warnings)


def _json_cues(path: Path) -> Iterator[Cue]:
    content = read_json(path)
    segments = content.get("data") if isinstance(content, dict) else content
    if not isinstance(segments, list):
        raise InputError(f"{path} is neither a list of segments nor an object with 'data'. Try another --tier.")

    def value(item: Any, key: str, kind: type | tuple[type, ...], number: int) -> Any:
        if not isinstance(item, dict) or not isinstance(item.get(key), kind):
            raise InputError(f"{path}, segment {number}: the key {key!r} is missing or unfamiliar. Try another --tier.")
        return item[key]

    def times(item: Any, number: int) -> tuple[float, float]:
        start, end = (_seconds(value(item, key, (int, float, str), number), f"{path}, key {key!r}") for key in "be")
        return start, end

    for number, segment in enumerate(segments, start=1):
        start, end = times(segment, number)
        words = value(segment, "wl", list, number)
        items = [(value(w, "w", str, number), times(w, number) if "b" in w and "e" in w else None) for w in words]
        yield _cue(start, end, items)


def _dfxp_cues(path: Path) -> Iterator[Cue]:
    try:
        root = ElementTree.fromstring(read_text(path))
    except ElementTree.ParseError as error:
        raise InputError(f"{path} is not valid XML ({error}). Mend or replace it.") from error

    def find(element: ElementTree.Element, names: tuple[str, ...]) -> Iterator[ElementTree.Element]:
        """Outermost matches, apart from the copies that hold the original text or alternatives."""
        for child in element:
            name = child.tag.rpartition("}")[2]
            if name in names:
                yield child
            elif name not in ("o", "original", "a", "alternatives"):
                yield from find(child, names)

    def times(element: ElementTree.Element) -> tuple[float, float]:
        start, end = (
            _seconds(element.get(a, element.get(b)), f"{path}, key {b!r}") for a, b in (("b", "begin"), ("e", "end"))
        )
        return start, end

    for segment in find(root, ("s", "segment", "p")):
        words = [(word.text or "", times(word)) for word in find(segment, ("w", "word"))]
        yield _cue(*times(segment), words or [(" ".join(segment.itertext()), None)])


def _srt_cues(path: Path) -> Iterator[Cue]:
    try:
        for cue in srt.parse(read_text(path)):
            yield Cue(cue.start.total_seconds(), cue.end.total_seconds(), [(cue.content, None)])
    except srt.SRTParseError as error:
        raise InputError(
            f"{path} is not valid SRT near {error.unmatched_content[:40]!r}. Mend or replace it."
        ) from error


def _cue(start: float, end: float, items: Sequence[tuple[str, tuple[float, float] | None]]) -> Cue:
    """Word times are believed only if they lie in their segment: nothing public says where they count from."""
    inside = all(not times or start - 0.1 <= times[0] <= times[1] <= end + 0.1 for _, times in items)
    return Cue(start, end, items if inside else [(text, None) for text, _ in items])


def _seconds(value: object, where: str) -> float:
    """A time such as `1.23`, `1.23s` or `00:00:01.23`."""
    try:
        seconds = sum(float(part) * 60**i for i, part in enumerate(reversed(str(value).removesuffix("s").split(":"))))
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds < math.inf:
        raise InputError(f"{where}: {value!r} is not a time in seconds. Mend it.")
    return seconds
