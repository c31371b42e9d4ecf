"""Word times for Lhotse manifests that already exist."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import NamedTemporaryFile

import soundfile
import soxr
from lhotse import Recording, SupervisionSegment, SupervisionSet, fastcopy
from lhotse.supervision import AlignmentItem

from earnings_lhotse.alignment.aligner import load_aligner
from earnings_lhotse.alignment.result import LEAST_AGREEMENT
from earnings_lhotse.audio import SAMPLE_RATE, Clip
from earnings_lhotse.errors import InputError
from earnings_lhotse.options import DEFAULT_MODEL, Options
from earnings_lhotse.segments.cutting import cut
from earnings_lhotse.segments.wording import wording
from earnings_lhotse.text.transcript import Transcript, tokenize
from earnings_lhotse.threads import map_by_length


def align_supervisions(
    recordings: Iterable[Recording],
    supervisions: Iterable[SupervisionSegment],
    *,
    forced_alignment_model: str | Path = DEFAULT_MODEL,
    device: str | None = None,
    mode: str = "fast",
    refine: bool = True,
) -> SupervisionSet:
    """Copies of English supervisions with `alignment["word"]`, in seconds from the start of the recording.

    Each keeps its id, times and text, and gains `score` and `flags`. One whose text is not in its
    audio has no words, a score of 0 and the flag `mismatch`. One without words is returned as it is.
    """
    options = Options(forced_alignment_model=forced_alignment_model, mode=mode, refine=refine)
    by_id, supervisions = {recording.id: recording for recording in recordings}, list(supervisions)
    if orphan := next((s for s in supervisions if s.recording_id not in by_id), None):
        raise InputError(f"Supervision {orphan.id} needs the recording {orphan.recording_id}. Add it to `recordings`.")
    aligner = load_aligner(options.method, device)

    def align(supervision: SupervisionSegment) -> SupervisionSegment:
        transcript = Transcript(tokenize(supervision.text or "", f"Supervision {supervision.id}"))
        if all(token.is_marker for token in transcript.tokens):
            return supervision
        recording = by_id[supervision.recording_id]
        samples = recording.load_audio(supervision.channel, supervision.start, supervision.duration).mean(axis=0)
        with NamedTemporaryFile(suffix=".wav") as file:
            soundfile.write(
                file.name, soxr.resample(samples, recording.sampling_rate, SAMPLE_RATE), SAMPLE_RATE, "FLOAT"
            )
            clip = Clip.of(Path(file.name))
            alignment = aligner.align(clip, transcript)
        words, verdict = [], {"score": 0.0, "flags": ["mismatch"]}
        if alignment.agreement >= LEAST_AGREEMENT:
            (whole,) = cut(transcript, alignment, clip.duration, "recording", None, agreed=False)
            verdict = {"score": whole.score, "flags": list(whole.flags)}
            words = [
                AlignmentItem(
                    symbol, round(supervision.start + word.start, 7), round(word.end - word.start, 7), word.score
                )
                for symbol, word in zip(wording(whole, transcript.tokens, options)[0], whole.words, strict=True)
            ]
        custom, alignments = supervision.custom or {}, supervision.alignment or {}
        return fastcopy(supervision, alignment=alignments | {"word": words}, custom=custom | verdict)

    aligned = {id(old): new for old, new in map_by_length(align, supervisions, lambda s: s.duration)}
    return SupervisionSet.from_segments(aligned[id(supervision)] for supervision in supervisions)
