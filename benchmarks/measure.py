"""Timing a whole process, and the memory of it and its children together."""

import subprocess
import sys
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

CLI = ("-m", "earnings_lhotse")


class Cost(NamedTuple):
    seconds: float
    gigabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB"


def measure(*arguments: object) -> Cost:
    """Run Python with these arguments."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )
    while True:
        with suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children(recursive=True)]))
        with suppress(subprocess.TimeoutExpired):
            output, errors = process.communicate(timeout=0.2)
            break
    if process.returncode:
        sys.exit(errors)
    return Cost(time.perf_counter() - started, peak / 1e9, output)
