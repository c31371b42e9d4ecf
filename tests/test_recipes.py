"""The scripts and configs under recipes/."""

import re
import subprocess
import sys
from statistics import fmean

from conftest import ROOT, SAMPLE
from nemo.collections.asr.models import ASRModel
from omegaconf import OmegaConf

from earnings_lhotse import prepare_earnings

PLAIN = {"text_form": "spoken", "preserve_punctuation": False, "preserve_capitalization": False}


def test_fine_tuning_lowers_the_loss(output, tiny_models, tmp_path):
    prepare_earnings(SAMPLE, output, **PLAIN)
    files = [tiny_models["ctc"], output / "earnings21_cuts_full.jsonl.gz", tmp_path / "tuned.nemo"]
    script = [sys.executable, ROOT / "recipes/earnings/finetune.py", *files, "--steps=30", "--learning-rate=0.003"]
    losses = list(map(float, re.findall(r"loss a second (\S+)", subprocess.check_output(script, text=True))))
    assert len(losses) == 30 and fmean(losses[-10:]) < 0.7 * fmean(losses[:10])
    assert files[-1].exists()


def test_nemo_takes_the_train_ds_config(output, tiny_models):
    prepare_earnings(SAMPLE, output, **PLAIN)
    config = OmegaConf.load(ROOT / "recipes/earnings/train_ds.yaml").train_ds
    config.manifest_filepath, config.force_finite = str(output / "earnings21_nemo_full.jsonl"), True
    config.num_workers = 0
    model = ASRModel.restore_from(tiny_models["ctc"])
    model.setup_training_data(config)
    assert sum(len(batch[0]) for batch in model.train_dataloader()) == 16
