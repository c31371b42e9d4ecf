"""Linear layers, which are nine tenths of the model's work, at the fastest precision that a device does right."""

from collections.abc import Callable
from typing import Literal

import torch
import torch.nn.functional as F
from torch import Tensor

Precision = Literal["float32", "bfloat16", "float16", "int8"]
Linear = Callable[[Tensor], Tensor]


def fastest_precision(device: torch.device) -> Precision:
    if device.type == "cuda":
        return "bfloat16" if torch.cuda.get_device_capability(device) >= (8, 0) else "float16"
    if device.type == "cpu" and torch.backends.mkldnn.is_available() and torch.cpu._is_avx2_supported():
        return "int8"
    return "float32"


def linear(weight: Tensor, bias: Tensor | None, precision: Precision) -> Linear:
    """A layer that takes and returns float32, and multiplies in `precision`."""
    if precision == "int8":
        return _int8_linear(weight, bias)
    dtype = getattr(torch, precision)
    matrix = weight.to(dtype, copy=True)
    offset = None if bias is None else bias.to(dtype, copy=True)
    return lambda x: F.linear(x.to(dtype), matrix, offset).float()


def _int8_linear(weight: Tensor, bias: Tensor | None) -> Linear:
    # Without VNNI, oneDNN adds pairs of products in 16 bits. Weights of 7 bits cannot overflow that,
    # and using them on every processor keeps one code path.
    pieces = weight.split(64)  # that stay in the processor's cache
    steps = [piece.abs().amax(dim=1).clamp_min(1e-12) / 63 for piece in pieces]
    levels = [(piece / step[:, None]).round_().short().char() for piece, step in zip(pieces, steps, strict=True)]
    scales, packed = torch.cat(steps), torch.ops.onednn.qlinear_prepack(torch.cat(levels), None)
    zeros = torch.zeros(len(weight), dtype=torch.long)
    offset = None if bias is None else bias.clone()

    def apply(x: Tensor) -> Tensor:
        low, high = (float(bound) for bound in x.aminmax())
        step = max(max(high, 0.0) - min(low, 0.0), 1e-6) / 255
        zero = round(-min(low, 0.0) / step)
        levels = (
            torch.add(torch.tensor(zero + 0.5), x, alpha=1 / step).clamp_(0, 255).short().byte()
        )  # in two steps, both are vectorized
        return torch.ops.onednn.qlinear_pointwise(
            levels, step, zero, packed, scales, zeros, offset, 1.0, 0, torch.float32, "none", [], ""
        )

    return apply
