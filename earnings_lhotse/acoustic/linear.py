"""Linear layers, which are most of the model's work, at the fastest precision that a device does right."""

import math
from collections.abc import Callable

import numba
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

Linear = Callable[[Tensor], Tensor]


def fastest_float(device: torch.device) -> torch.dtype:
    """A 16-bit type only where the hardware has it: emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.get_device_capability(device) >= (8, 0) else torch.float16
    if _has_onednn(device) and torch.cpu._is_avx512_bf16_supported() and torch.ops.mkldnn._is_mkldnn_bf16_supported():
        return torch.bfloat16
    return torch.float32


def fastest_product(device: torch.device) -> torch.dtype:
    return torch.int8 if _has_onednn(device) else fastest_float(device)


def linear(weight: Tensor, bias: Tensor | None, dtype: torch.dtype) -> Linear:
    """A layer that takes and returns float32, and multiplies in `dtype`."""
    if dtype == torch.int8:
        return _int8_linear(weight, bias)
    matrix = weight.to(dtype, copy=True)
    offset = None if bias is None else bias.to(dtype, copy=True)
    return lambda x: F.linear(x.to(dtype), matrix, offset).float()


def _has_onednn(device: torch.device) -> bool:
    return device.type == "cpu" and torch.backends.mkldnn.is_available() and torch.cpu._is_avx2_supported()


def _int8_linear(weight: Tensor, bias: Tensor | None) -> Linear:
    # Without VNNI, oneDNN adds pairs of products in 16 bits. Weights of 7 bits cannot overflow that,
    # and using them on every processor keeps one code path.
    steps = torch.maximum(weight.amax(dim=1), -weight.amin(dim=1)).clamp_min(1e-12) / 63
    packed = torch.ops.onednn.qlinear_prepack(_levels(weight, steps, 0).view(torch.int8), None)
    zeros = torch.zeros(len(weight), dtype=torch.long)
    offset = None if bias is None else bias.clone()

    def apply(x: Tensor) -> Tensor:
        low, high = (float(bound) for bound in x.aminmax())
        step = max(max(high, 0.0) - min(low, 0.0), 1e-6) / 254  # one level is spare, for rounding the zero
        zero = math.ceil(-min(low, 0.0) / step)
        levels = _levels(x, torch.tensor([step]), zero)
        return torch.ops.onednn.qlinear_pointwise(
            levels, step, zero, packed, steps, zeros, offset, 1.0, 0, torch.float32, "none", [], ""
        )

    return apply


def _levels(x: Tensor, steps: Tensor, zero: int) -> Tensor:
    """`round(x / step) + zero` as bytes, with a step for each equal part of `x`."""
    return torch.from_numpy(_round(x.contiguous().view(len(steps), -1).numpy(), steps.numpy(), zero)).view(x.shape)


@numba.njit(cache=True, nogil=True)
def _round(rows: np.ndarray, steps: np.ndarray, zero: int) -> np.ndarray:
    """One pass over memory, where torch takes four."""
    levels = np.empty(rows.shape, np.uint8)
    for row in range(len(rows)):
        scale = np.float32(1) / steps[row]
        for column in range(rows.shape[1]):
            levels[row, column] = np.int32(np.rint(rows[row, column] * scale)) + np.int32(zero)
    return levels
