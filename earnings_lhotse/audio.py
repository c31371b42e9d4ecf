"""Audio is decoded once, to 16 kHz mono, and every later step reads pieces of that file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, groupby
from pathlib import Path

import av
import numpy as np
import soundfile
import soxr

from earnings_lhotse.errors import InputError
from earnings_lhotse.files import replacing

SAMPLE_RATE = 16000
MAX_HOURS = 24
EXTENSIONS = (".wav", ".flac", ".mp3", ".m4a")  # where a recording comes in several, the first wins
_BLOCK = 2**18
_BAD_MP3_PACKETS = 8


@dataclass(frozen=True)
class Clip:
    """A stretch of a decoded file. Reading on demand keeps memory flat for any length."""

    path: Path
    first_sample: int
    num_samples: int

    @classmethod
    def of(cls, path: Path) -> "Clip":
        return cls(path, 0, soundfile.info(path).frames)

    @property
    def duration(self) -> float:
        return self.num_samples / SAMPLE_RATE

    def between(self, start: float, end: float) -> "Clip":
        first, stop = (round(min(time * SAMPLE_RATE, self.num_samples)) for time in (start, end))
        return replace(self, first_sample=self.first_sample + first, num_samples=stop - first)

    def read(self, first: int, stop: int) -> np.ndarray:
        """Samples `first` to `stop` of the clip as float32, with zeros for any that lie outside it."""
        low, high = (min(max(sample, 0), self.num_samples) for sample in (first, stop))
        samples = np.zeros(stop - first, np.float32)
        if high > low:
            soundfile.read(self.path, start=self.first_sample + low, out=samples[low - first : high - first])
        return samples


def probe(path: Path) -> float:
    """The length in seconds that the file's header claims, which for an MP3 may be a guess."""
    with _opened(path) as container:
        seconds = (container.duration or 0) / av.time_base
    _check_length(path, seconds)
    return seconds


def convert(source: Path, target: Path, channel: int | None = None, origin: str = "") -> None:
    """Decode `source` to a 16 kHz, 16-bit file: the mean of its channels, or one of them.

    `origin` is kept in the file's comment, for `origin_of`.
    """
    with (
        _opened(source) as container,
        replacing(target) as partial,
        soundfile.SoundFile(partial, "w", SAMPLE_RATE, 1, "PCM_16") as out,
    ):
        if origin:
            out.comment = origin
        for block in _resampled(container, channel):
            out.write((block * 32768).round().clip(-32768, 32767).astype(np.int16))
            _check_length(source, out.frames / SAMPLE_RATE)
        if not out.frames:
            raise InputError(f"{source} holds no samples. Replace it with the recording.")


def origin_of(path: Path) -> str | None:
    try:
        with soundfile.SoundFile(path) as file:
            return file.comment
    except soundfile.LibsndfileError:
        return None


def _resampled(container: av.container.InputContainer, channel: int | None) -> Iterator[np.ndarray]:
    # MP3s that were joined end to end can change their rate or channels on the way.
    for (rate, *_), frames in groupby(_frames(container), lambda f: (f.rate, f.layout.nb_channels, f.format.name)):
        queue, as_float = av.AudioFifo(), av.AudioResampler("fltp")
        resampler = soxr.ResampleStream(rate, SAMPLE_RATE, 1)
        for frame in chain(frames, [None]):
            if frame:
                frame.pts = None
                queue.write(frame)
            if (frame is None or queue.samples >= _BLOCK) and (block := queue.read()):
                channels = as_float.resample(block)[0].to_ndarray()
                mono = channels.mean(axis=0) if channel is None and len(channels) > 1 else channels[channel or 0]
                yield mono if rate == SAMPLE_RATE else resampler.resample_chunk(mono)
        yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)


def _frames(container: av.container.InputContainer) -> Iterator[av.AudioFrame]:
    """Tags and padding inside an MP3 look like a few bad packets. In any other format a bad packet is lost sound."""
    forgiven = _BAD_MP3_PACKETS if container.format.name == "mp3" else 0
    for packet in container.demux(container.streams.audio[0]):
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            if (forgiven := forgiven - 1) < 0:
                raise


@contextmanager
def _opened(path: Path) -> Iterator[av.container.InputContainer]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path and its permissions.") from error
    with file:
        if file.peek(64).startswith(b"version https://git-lfs"):
            raise InputError(f"{path} is a Git LFS pointer, not audio. Run `git lfs pull` in its repository.")
    try:
        with av.open(str(path.absolute()), metadata_errors="ignore") as container:
            if not container.streams.audio:
                raise InputError(f"{path} has no audio stream. Replace it with the recording.")
            yield container
    except av.FFmpegError as error:
        raise InputError(f"{path} cannot be decoded: {error.strerror}. Fetch or export it again.") from error


def _check_length(path: Path, seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise InputError(f"{path} is over the limit of {MAX_HOURS} hours a recording. Split it.")
