"""NeMo checkpoints of the real classes, with random weights."""

import sentencepiece
import torch
from conftest import SAMPLE
from nemo.collections.asr import models
from omegaconf import OmegaConf

MODULES = "nemo.collections.asr.modules."
WIDTH = 32


def build(folder):
    rows = (SAMPLE / "transcripts/nlp_references/sample.nlp").read_text().lower().splitlines()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*(row.split("|")[0] for row in rows), "the quick brown fox's jumps over a lazy dog"]),
        model_prefix=str(folder / "tokenizer"),
        model_type="bpe",
        vocab_size=110,
        minloglevel=2,
    )
    (folder / "vocab.txt").write_text("")
    front = {
        "sample_rate": 16000,
        "preprocessor": {"_target_": MODULES + "AudioToMelSpectrogramPreprocessor", "features": 64, "pad_to": 0},
        "encoder": {
            "_target_": MODULES + "ConformerEncoder",
            "feat_in": 64,
            "n_layers": 1,
            "d_model": WIDTH,
            "subsampling": "dw_striding",
            "subsampling_factor": 4,
            "subsampling_conv_channels": 8,
        },
    }
    pieces = {"tokenizer": {"dir": str(folder), "type": "bpe"}}
    ctc = {"_target_": MODULES + "ConvASRDecoder", "feat_in": WIDTH, "num_classes": -1, "vocabulary": []}
    letters = list(" abcdefghijklmnopqrstuvwxyz'")
    transducer = {
        "model_defaults": {"enc_hidden": WIDTH, "pred_hidden": WIDTH},
        "decoder": {"_target_": MODULES + "RNNTDecoder", "prednet": {"pred_hidden": WIDTH, "pred_rnn_layers": 1}},
        "joint": {"_target_": MODULES + "RNNTJoint", "jointnet": {"joint_hidden": WIDTH, "activation": "relu"}},
        "decoding": {"strategy": "greedy_batch", "greedy": {"max_symbols": 5}},
        "loss": {"loss_name": "pytorch"},
    }
    kinds = {
        "ctc": (models.EncDecCTCModelBPE, pieces | {"decoder": ctc}),
        "letters": (
            models.EncDecCTCModel,
            {"labels": letters, "decoder": ctc | {"num_classes": 28, "vocabulary": letters}},
        ),
        "hybrid": (models.EncDecHybridRNNTCTCBPEModel, pieces | transducer | {"aux_ctc": {"decoder": ctc}}),
        "transducer": (models.EncDecRNNTBPEModel, pieces | transducer),
    }
    torch.manual_seed(0)
    for name, (cls, config) in kinds.items():
        cls(OmegaConf.create(front | config)).save_to(str(folder / f"{name}.nemo"))
    return {name: folder / f"{name}.nemo" for name in kinds}
