"""Downloads, from a server on this machine that behaves as GitHub's file hosts do."""

import hashlib
import shutil
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

import pytest
from conftest import SAMPLE

from earnings_lhotse import InputError, download_earnings, download_europarl_asr
from earnings_lhotse.corpora.earnings import download as earnings
from earnings_lhotse.corpora.europarl import download as europarl

MP3 = "earnings21/media/sample.mp3"


@pytest.fixture
def server(monkeypatch):
    state = SimpleNamespace(files={}, requests=[], breaks=0)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            first = int(self.headers.get("Range", "bytes=0-")[6:-1])
            state.requests.append((self.path, first))
            if self.path not in state.files:
                return self.send_error(404)
            body = state.files[self.path][first:]
            self.send_response(206 if first else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            if state.breaks and len(body) > 100_000:
                state.breaks, body = state.breaks - 1, body[:10_000]
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    files = {f"earnings21/{path.relative_to(SAMPLE)}": path.read_bytes() for path in SAMPLE.rglob("*.*")}
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{hashlib.sha256(files[MP3]).hexdigest()}\n"
    state.files[f"/lfs/{MP3}"] = files[MP3]
    files |= {
        MP3: pointer.encode(),
        "earnings21/LICENSE.md": b"",
        "earnings21/eval10-file-metadata.csv": b"file_id\nsample",
    }
    state.files |= {f"/raw/{name}": content for name, content in files.items()}
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        address = f"http://127.0.0.1:{http.server_port}"
        monkeypatch.setattr(earnings, "FILES_URL", f"{address}/raw")
        monkeypatch.setattr(earnings, "LFS_URL", f"{address}/lfs")
        monkeypatch.setattr(europarl, "URL", address)
        Thread(target=http.serve_forever, args=(0.01,)).start()
        yield state
        http.shutdown()


def test_only_the_subset_is_fetched_and_only_once(server, tmp_path):
    root = download_earnings(tmp_path, subset="eval10")
    for path in [*SAMPLE.glob("transcripts/*/*"), SAMPLE / "media/sample.mp3"]:
        assert (root / path.relative_to(SAMPLE)).read_bytes() == path.read_bytes()
    assert not (root / "earnings21-file-metadata.csv").exists()
    server.requests.clear()
    download_earnings(tmp_path, subset="eval10")
    assert not server.requests


def test_a_broken_transfer_resumes_where_it_stopped(server, tmp_path):
    server.breaks = 5
    with pytest.raises(InputError, match="again to resume"):
        download_earnings(tmp_path)
    assert (download_earnings(tmp_path) / "media/sample.mp3").read_bytes() == server.files[f"/lfs/{MP3}"]
    assert [first for path, first in server.requests if path.startswith("/lfs")] == list(range(0, 60_000, 10_000))


def test_audio_that_does_not_match_its_pointer_is_refused(server, tmp_path):
    server.files[f"/lfs/{MP3}"] = b"over quota"
    with pytest.raises(InputError, match="arrived with SHA-256"):
        download_earnings(tmp_path)
    assert (tmp_path / MP3).read_bytes().startswith(b"version")


def test_europarl_is_checked_and_unpacked(server, tmp_path, monkeypatch):
    (tmp_path / "tree/en/train").mkdir(parents=True)
    with open(shutil.make_archive(tmp_path / "packed", "gztar", tmp_path / "tree"), "rb") as file:  # noqa: PTH123
        content = server.files["/corpus.tar.gz"] = server.files[f"/{europarl.LANGUAGE_MODEL[0]}.tar.gz"] = file.read()
    monkeypatch.setattr(europarl, "CORPUS", ("corpus", hashlib.sha256(content).hexdigest()))
    assert (download_europarl_asr(tmp_path) / "en/train").is_dir()
    with pytest.raises(InputError, match="arrived with SHA-256"):
        download_europarl_asr(tmp_path, language_model=True)
