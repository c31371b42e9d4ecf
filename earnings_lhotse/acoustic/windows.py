"""Running a model over a long clip in overlapping windows, so that its memory does not depend on the length."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch

from earnings_lhotse.acoustic.model import AcousticModel
from earnings_lhotse.audio import SAMPLE_RATE, Clip
from earnings_lhotse.threads import in_threads

NAT = 8  # a cost is how far a unit is below the frame's best, in eighths of a nat, which fits a byte
_SECONDS = 20.0
_CONTEXT_SECONDS = 0.8  # on each side; the model's output there is thrown away
_SILENCE = 1e-4  # a window with no louder sample never reaches the model
_GPU_BATCH = 32


class _Window(NamedTuple):
    """Frames `first` to `stop` are kept, of the `length` frames from `read_first` that the model hears."""

    first: int
    stop: int
    read_first: int
    length: int


def num_frames(model: AcousticModel, clip: Clip) -> int:
    return -(-clip.num_samples // model.frame_samples)


def cost_table(
    model: AcousticModel, clip: Clip, spans: Iterable[tuple[int, int]], advance: Callable[[float], None]
) -> np.ndarray:
    """Costs by frame and unit, filled in for the given spans of frames. `advance` is told the seconds done."""
    table = np.zeros((num_frames(model, clip), model.num_units), np.uint8)
    windows = [window for first, stop in spans for window in _cover(model, len(table), first, stop)]
    windows.sort(key=lambda window: -window.length)
    for window, costs in _run(partial(_costs, model, clip), windows, model.device):
        table[window.first : window.stop] = costs
        advance(len(costs) * model.frame_samples / SAMPLE_RATE)
    return table


def _cover(model: AcousticModel, total: int, first: int, stop: int) -> Iterator[_Window]:
    """Windows of one length that keep each frame of the span once."""
    longest, context = (round(s * SAMPLE_RATE / model.frame_samples) for s in (_SECONDS, _CONTEXT_SECONDS))
    count = 1 if total <= longest else max(-(-(stop - first) // (longest - 2 * context)), 1)
    kept = max(-(-(stop - first) // count), 1)
    length = max(min(kept + 2 * context, total), context)
    for start in range(first, stop, kept):
        yield _Window(start, min(start + kept, stop), max(min(start - context, total - length), 0), length)


@torch.inference_mode()
def _costs(model: AcousticModel, clip: Clip, batch: Sequence[_Window]) -> list[np.ndarray]:
    step = model.frame_samples
    samples = np.stack([clip.read(w.read_first * step, (w.read_first + w.length) * step) for w in batch])
    costs = np.full((len(batch), batch[0].length, model.num_units), 255, np.uint8)
    costs[..., model.blank] = 0
    if (audible := np.abs(samples).max(axis=1) > _SILENCE).any():
        logits = model.logits(torch.from_numpy(samples[audible]))[:, : batch[0].length]
        scaled = ((logits.amax(-1, keepdim=True) - logits) * NAT).ceil_().clamp_(max=255)
        costs[audible, : logits.shape[1]] = scaled.to(torch.uint8).cpu().numpy()
    return [rows[w.first - w.read_first : w.stop - w.read_first] for w, rows in zip(batch, costs, strict=True)]


def _run(
    compute: Callable[[Sequence[_Window]], list[np.ndarray]], windows: Sequence[_Window], device: torch.device
) -> Iterator[tuple[_Window, np.ndarray]]:
    """On a CPU each core takes one window at a time, which beats sharing a batch between cores and keeps
    a window's result independent of the others. On a GPU windows go in batches, halved when memory runs out.
    """
    if device.type == "cpu":
        yield from in_threads(lambda window: (window, compute([window])[0]), windows)
        return
    size = _GPU_BATCH
    for _, group in groupby(windows, key=lambda window: window.length):
        waiting = list(group)
        while waiting:
            try:
                done = compute(waiting[:size])
            except torch.OutOfMemoryError:
                if size == 1:
                    raise
                size //= 2
            else:
                yield from zip(waiting, done, strict=False)
                del waiting[: len(done)]
