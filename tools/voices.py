"""Piper's `ljspeech` and `john` voices, which were trained on public-domain recordings."""

from functools import cache

import numpy as np
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

RATE = 16000


@cache
def _voice(name: str) -> PiperVoice:
    file = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    hf_hub_download("rhasspy/piper-voices", f"{file}.json")
    return PiperVoice.load(hf_hub_download("rhasspy/piper-voices", file))


def piper_say(name: str, text: str, pace: float = 1.0) -> np.ndarray:
    chunks = list(_voice(name).synthesize(text, SynthesisConfig(length_scale=pace)))
    return 0.5 * soxr.resample(np.concatenate([c.audio_float_array for c in chunks]), chunks[0].sample_rate, RATE)
