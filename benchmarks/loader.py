"""Our dataloader beside Lhotse's and NeMo's, in hours of audio a second, and its memory on a million cuts.

python benchmarks/loader.py CORPUS_DIR OUTPUT_DIR      # OUTPUT_DIR prepared from CORPUS_DIR, whose audio is MP3
"""

import gzip
import json
import sys
import time
from collections.abc import Iterable
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from lhotse import CutSet, Recording, fastcopy
from lhotse.dataset import AudioSamples, DynamicBucketingSampler, K2SpeechRecognitionDataset
from measure import measure
from nemo.collections.asr.data.audio_to_text_lhotse import LhotseSpeechToTextBpeDataset
from nemo.collections.common.data.lhotse import get_lhotse_dataloader_from_config
from nemo.collections.common.tokenizers import ByteLevelTokenizer
from omegaconf import OmegaConf
from torch import Tensor
from torch.utils.data import DataLoader

from earnings_lhotse import make_dataloader

CUTS = 10_000


def report(name: str, lengths: Iterable[Tensor]) -> None:
    started, samples, padded = time.perf_counter(), 0, 0
    for batch in lengths:
        samples, padded = samples + int(batch.sum()), padded + int(batch.max()) * len(batch)
    speed = samples / 16000 / 3600 / (time.perf_counter() - started)
    print(f"  {name}: {speed:.2f} h/s, {1 - samples / padded:.1%} padding")


def repeat(source: Path, target: Path, count: int) -> Path:
    lines = gzip.decompress(source.read_bytes()).decode().splitlines()
    with gzip.open(target, "wt", compresslevel=1) as file:
        file.writelines(
            line.replace('"id": "', f'"id": "{n}-', 1) + "\n" for n, line in enumerate(islice(cycle(lines), count))
        )
    return target


def main(corpus: Path, output: Path, folder: Path) -> None:
    source = next(output.glob("*_cuts_full.jsonl.gz"))
    ours = repeat(source, folder / "cuts.jsonl.gz", CUTS)
    rows = next(output.glob("*_nemo_full.jsonl")).read_text().splitlines(keepends=True)
    (folder / "nemo.jsonl").write_text("".join(islice(cycle(rows), CUTS)))
    originals = {path.stem: Recording.from_file(path) for path in (corpus / "media").glob("*.mp3")}
    usual = CutSet.from_file(ours).subset(first=CUTS // 20).drop_alignments()
    CutSet(fastcopy(cut, recording=originals[cut.recording_id]).resample(16000) for cut in usual).to_file(
        folder / "mp3.jsonl.gz"
    )

    for workers in (0, 2):
        print(f"{workers} workers")
        report("ours", (batch["audio_lens"] for batch in make_dataloader(ours, num_workers=workers)))
        config = {
            "manifest_filepath": str(folder / "nemo.jsonl"),
            "batch_duration": 200,
            "use_bucketing": True,
            "shuffle": True,
        }
        config |= {"sample_rate": 16000, "num_workers": workers, "force_finite": True, "force_map_dataset": True}
        dataset = LhotseSpeechToTextBpeDataset(ByteLevelTokenizer(vocab_size=256))
        report(
            "NeMo", (batch[1] for batch in get_lhotse_dataloader_from_config(OmegaConf.create(config), 0, 1, dataset))
        )
        sampler = DynamicBucketingSampler(CutSet.from_file(folder / "mp3.jsonl.gz"), max_duration=200, shuffle=True)
        k2 = DataLoader(
            K2SpeechRecognitionDataset(input_strategy=AudioSamples()), None, sampler=sampler, num_workers=workers
        )
        report("Lhotse on the MP3s", (batch["supervisions"]["num_samples"] for batch in k2))

    for count in (100_000, 1_000_000):
        path = json.dumps(str(repeat(source, folder / "many.jsonl.gz", count)))
        epoch = f"import earnings_lhotse as e; print(sum(len(draw.cuts) for draw in e.make_dataloader({path}).sampler))"
        cost = measure("-c", epoch)
        print(f"an epoch of the sampler over {int(cost.output):,} cuts: {cost}")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(sys.argv[2]), Path(scratch))
