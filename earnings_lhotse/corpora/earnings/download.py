"""Fetching one subset of one corpus from GitHub, file by file, without git."""

import re
from pathlib import Path
from urllib.parse import quote

from rich.console import Console
from rich.progress import track

from earnings_lhotse.corpora.earnings.layout import CALL_LISTS, NONVERBATIM, SPEAKER_LIST, check_subset, read_call_list
from earnings_lhotse.corpora.fetch import fetch

COMMIT = "2f1a8f00bc2bd72e57a459c7ac8dae4041e3e078"  # December 2024
FILES_URL = f"https://raw.githubusercontent.com/revdotcom/speech-datasets/{COMMIT}"
LFS_URL = f"https://media.githubusercontent.com/media/revdotcom/speech-datasets/{COMMIT}"
SUBSET10 = (
    "4453225", "4469088", "4470684", "4474506", "4479944", "4481952", "4482383", "4482613", "4483937", "4485192"
)  # fmt: skip


def download_earnings(target_dir: str | Path = ".", dataset_type: str = "earnings21", subset: str = "full") -> Path:
    """Fetch a corpus into `target_dir/dataset_type`, and return that folder. A second call resumes the first."""
    check_subset(dataset_type, subset)
    root = Path(target_dir) / dataset_type

    def get(name: str) -> Path:
        path, address = root / name, quote(f"{dataset_type}/{name}")
        fetch(f"{FILES_URL}/{address}", path)
        pointer = path.read_bytes() if path.stat().st_size < 1024 else b""
        if oid := re.match(rb"version https://git-lfs\S+\s+oid sha256:(\w{64})", pointer):
            fetch(f"{LFS_URL}/{address}", path.with_name(f".{path.name}"), oid[1].decode()).replace(path)
        return path

    listed = read_call_list(get(CALL_LISTS[dataset_type, subset]))
    names = ["LICENSE.md"] + [SPEAKER_LIST] * (dataset_type == "earnings21")
    for call in SUBSET10 if subset == "subset10" else listed:
        for folder in ["transcripts"] + [NONVERBATIM] * (dataset_type == "earnings22" and call in SUBSET10):
            names += [f"{folder}/nlp_references/{call}.nlp", f"{folder}/normalizations/{call}.norm.json"]
        names += [f"transcripts/wer_tags/{call}.wer_tag.json"] * (dataset_type == "earnings21")
        names.append(f"media/{call}.mp3")
    for name in track(names, f"{dataset_type} {subset}", console=Console(stderr=True)):
        get(name)
    return root
