"""The three kinds of input to `align`."""

import json
import shutil

import numpy as np
import pytest
import soundfile
from conftest import run_command
from lhotse import CutSet, Recording, fastcopy, load_manifest

from earnings_lhotse import InputError, prepare_recordings
from earnings_lhotse.corpora.own import list_recordings


def words(supervisions):
    return [word for supervision in supervisions for word in supervision.alignment["word"]]


@pytest.mark.parametrize("name", ["earnings21_nemo_full.jsonl", "earnings21_cuts_full.jsonl.gz"])
def test_our_own_manifests_align_back_to_themselves(prepared, tmp_path, name):
    expected = load_manifest(prepared / "earnings21_supervisions_full.jsonl.gz")
    found = prepare_recordings(prepared / name, tmp_path)["all"]["supervisions"]
    assert [(s.text, s.speaker) for s in found] == [(s.text, s.speaker) for s in expected]
    assert np.mean([abs(a.start - b.start) for a, b in zip(words(found), words(expected), strict=True)]) < 0.025


def test_a_supervision_is_aligned_on_its_own_channel(prepared, tmp_path):
    cut = load_manifest(prepared / "earnings21_cuts_full.jsonl.gz")[3]
    speech = cut.load_audio()[0]
    soundfile.write(tmp_path / "two.wav", np.stack([5 * speech[::-1], speech], axis=1), 16000, "FLOAT")
    supervision = fastcopy(cut.supervisions[0], recording_id="two", channel=1, alignment=None)
    CutSet([fastcopy(Recording.from_file(tmp_path / "two.wav").to_cut(), supervisions=[supervision])]).to_file(
        tmp_path / "cuts.jsonl"
    )
    (found,) = prepare_recordings(tmp_path / "cuts.jsonl", tmp_path / "out")["all"]["supervisions"]
    assert (found.recording_id, found.text) == ("two-1", supervision.text) and found.score > 0.8


def test_files_of_one_name_stay_apart(tmp_path):
    rows = [{"audio_filepath": path, "text": "Hello."} for path in ("a/x.wav", "b/X.wav", "x-2.wav")]
    (tmp_path / "in.json").write_text("\r\n\r\n".join(map(json.dumps, rows)), encoding="utf-8-sig")
    assert [source.id for source in list_recordings(tmp_path / "in.json", tmp_path).sources] == ["x", "X-3", "x-2"]


@pytest.mark.parametrize("row", ["[1]", "{", '{"text": "a"}', '{"audio_filepath": "a", "text": "a", "offset": -1}'])
def test_a_bad_row_is_named(tmp_path, row):
    (tmp_path / "in.json").write_text(f"\n{row}")
    with pytest.raises(InputError, match=r"in\.json, line 2"):
        list_recordings(tmp_path / "in.json", tmp_path)


def test_a_row_without_text_is_a_warning(tmp_path):
    rows = [{"audio_filepath": "a.wav", "text": text, "offset": i, "duration": 1} for i, text in enumerate(["Hi.", ""])]
    (tmp_path / "in.json").write_text("\n".join(map(json.dumps, rows)))
    (source,) = list_recordings(tmp_path / "in.json", tmp_path).sources
    assert "line 2 has no text" in source.read().warnings[0]


def test_a_folder_with_problems_lists_them_all(prepared, tmp_path):
    for name in ("lonely", "empty"):
        shutil.copy(prepared / "audio/sample.wav", tmp_path / f"{name}.wav")
    (tmp_path / "empty.txt").write_text(" \n")
    result = run_command("align", tmp_path, tmp_path / "out")
    assert result.returncode == 1 and "Add lonely.txt" in result.stderr and "empty.txt has no words" in result.stderr


def test_the_users_audio_is_never_overwritten(prepared, tmp_path):
    (tmp_path / "audio").mkdir()
    original = shutil.copy(prepared / "audio/sample.wav", tmp_path / "audio/call.wav")
    original.with_suffix(".txt").write_text("Good morning.")
    with pytest.raises(InputError, match="would be overwritten"):
        prepare_recordings(tmp_path / "audio", tmp_path)
