"""The two ways that users align a call without this package: `baselines.py nfa|transformers MODEL AUDIO TEXT_FILE`."""

import sys
import tempfile
from pathlib import Path

import soundfile
import torch

from earnings_lhotse.audio import SAMPLE_RATE, convert


def nfa(checkpoint: str, wav: str, text: str) -> None:
    """NeMo Forced Aligner's steps with its defaults: the whole call at once, with local attention."""
    from nemo.collections.asr.models import ASRModel
    from nemo.collections.asr.parts.utils import aligner_utils

    model = ASRModel.restore_from(checkpoint, map_location="cpu").eval()
    model.change_attention_model("rel_pos_local_attn", [64, 64])
    log_probs, targets, frames, lengths, (utterance,), step = aligner_utils.get_batch_variables(
        audio=[wav], model=model, gt_text_batch=[text]
    )
    (path,) = aligner_utils.viterbi_decoding(log_probs, targets, frames, lengths, "cpu")
    aligner_utils.add_t_start_end_to_utt_obj(utterance, path, step)


@torch.inference_mode()
def transformers(name: str, wav: str, text: str) -> None:
    """The stock model on 30 s windows, in bfloat16 where the processor has it, then torchaudio's search."""
    from torchaudio.functional import forced_align
    from transformers import AutoProcessor, ParakeetForCTC

    dtype = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
    processor, model = AutoProcessor.from_pretrained(name), ParakeetForCTC.from_pretrained(name, dtype=dtype)
    windows = soundfile.blocks(wav, 30 * SAMPLE_RATE, fill_value=0)
    inputs = (processor.feature_extractor(w, sampling_rate=SAMPLE_RATE, return_tensors="pt") for w in windows)
    logits = [model(**features.to(dtype)).logits[:, :375] for features in inputs]
    targets = torch.tensor([processor.tokenizer.encode(text.lower(), add_special_tokens=False)])
    forced_align(torch.cat(logits, dim=1).float().log_softmax(-1), targets, blank=model.config.pad_token_id)


if __name__ == "__main__":
    way, model, audio, text_file = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        convert(Path(audio), Path(folder, "call.wav"))
        {"nfa": nfa, "transformers": transformers}[way](model, f"{folder}/call.wav", Path(text_file).read_text())
