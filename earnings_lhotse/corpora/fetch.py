"""Downloading one file: resumed where it broke off, and checked before it gets its name."""

import hashlib
import shutil
from http import HTTPStatus
from http.client import HTTPException, IncompleteRead
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from earnings_lhotse.errors import InputError

_TRIES = 4
_TIMEOUT = 60


def fetch(url: str, target: Path, sha256: str | None = None) -> Path:
    """Make `target` the file at `url`, unless it exists already."""
    if target.exists():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.download")
    for tries_left in reversed(range(_TRIES)):
        try:
            _continue(url, partial)
            break
        except (OSError, HTTPException) as error:
            if not tries_left or (isinstance(error, HTTPError) and error.code < HTTPStatus.INTERNAL_SERVER_ERROR):
                raise InputError(f"{url} could not be fetched ({error}). Run the command again to resume.") from error
    if sha256:
        with partial.open("rb") as file:
            actual = hashlib.file_digest(file, "sha256").hexdigest()
        if actual != sha256:
            partial.unlink()
            raise InputError(f"{url} arrived with SHA-256 {actual}, not {sha256}, and was deleted. Try again.")
    return partial.replace(target)


def _continue(url: str, partial: Path) -> None:
    have = partial.stat().st_size if partial.exists() else 0
    try:
        response = urlopen(Request(url, headers={"Range": f"bytes={have}-"} if have else {}), timeout=_TIMEOUT)
    except HTTPError as error:
        if error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:  # nothing was left to fetch
            return
        raise
    with response, partial.open("ab" if response.status == HTTPStatus.PARTIAL_CONTENT else "wb") as file:
        shutil.copyfileobj(response, file)
        if response.length:
            raise IncompleteRead(b"", response.length)
