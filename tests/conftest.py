import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from earnings_lhotse import prepare_earnings

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "recipes" / "earnings" / "sample"
SHARED = Path(os.environ.get("EARNINGS_LHOTSE_DATA", ROOT.parent / "shared" / "data"))

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("quick")


def command(*arguments):
    return [sys.executable, "-m", "earnings_lhotse", *map(str, arguments)]


def run_command(*arguments):
    return subprocess.run(command(*arguments), capture_output=True, text=True, check=False)


def add_call(corpus, name, tokens=None):
    """A copy of the sample call under another id, with only its first `tokens` rows if given."""
    for path in list(corpus.rglob("sample.*")):
        shutil.copy(path, path.with_name(path.name.replace("sample", name)))
    nlp = corpus / f"transcripts/nlp_references/{name}.nlp"
    nlp.write_text("".join(nlp.read_text().splitlines(keepends=True)[: tokens and tokens + 1]))
    return nlp


@pytest.fixture
def corpus(tmp_path):
    """The bundled sample, to be changed at will."""
    return shutil.copytree(SAMPLE, tmp_path / "corpus")


@pytest.fixture(scope="session")
def prepared(tmp_path_factory):
    """The sample, prepared with the default model. Not to be changed."""
    folder = tmp_path_factory.mktemp("prepared")
    prepare_earnings(SAMPLE, folder, keep_fields="all")
    return folder


@pytest.fixture
def output(prepared, tmp_path):
    """An output folder in which the sample's audio and alignment are already stored."""
    for name in ("audio", "alignments"):
        shutil.copytree(prepared / name, tmp_path / "output" / name)
    return tmp_path / "output"


@pytest.fixture
def no_model(monkeypatch):
    def refuse(*_):
        pytest.fail("a model was loaded")

    monkeypatch.setattr("earnings_lhotse.alignment.aligner.load_aligner", refuse)


@pytest.fixture(scope="session")
def real_data():
    if not SHARED.is_dir():
        pytest.skip("EARNINGS_LHOTSE_DATA does not name a folder with the real transcripts")
    return SHARED


@pytest.fixture(scope="session")
def tiny_models(tmp_path_factory):
    from tiny_models import build

    return build(tmp_path_factory.mktemp("models"))
