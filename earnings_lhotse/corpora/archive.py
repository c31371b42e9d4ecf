"""Unpacking a corpus's tar files."""

import tarfile
import zlib
from pathlib import Path

from earnings_lhotse.errors import InputError
from earnings_lhotse.files import replacing_folder


def unpack(archive: Path, folder: Path) -> Path:
    """Make `folder` hold the archive's members, unless it does already. No member can write outside it."""
    stamp, stat = folder / ".unpacked", archive.stat()
    version = f"{archive.name} {stat.st_size} {stat.st_mtime_ns}"
    if stamp.is_file() and stamp.read_text() == version:
        return folder
    try:
        with replacing_folder(folder) as partial, tarfile.open(archive) as members:
            members.extractall(partial, filter="data")
    except tarfile.FilterError as error:
        raise InputError(f"{archive} is unsafe: {error}. Pack it again with plain, relative paths.") from error
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise InputError(f"{archive} cannot be unpacked: {str(error).splitlines()[0]} Fetch it again.") from error
    stamp.write_text(version)
    return folder
