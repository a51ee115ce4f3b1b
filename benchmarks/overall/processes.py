"""The time and the peak memory of a process, with all that it starts."""

import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread, Timer
from typing import NamedTuple

import psutil

ROOT = Path(__file__).parents[2]
PATIENCE = 3600  # seconds, after which it is killed


class Run(NamedTuple):
    """`laps` have the seconds and the number for each line "done N" that it printed. `error` is its last words."""

    seconds: float
    megabytes: float
    laps: list[tuple[float, int]]
    error: str


def run(command, stdin=b"", cwd=ROOT, patience=PATIENCE, **options):
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
        given.write(stdin)
        given.seek(0)
        start = lap = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), cwd=cwd, stdin=given, stdout=subprocess.PIPE, stderr=errors, **options
        )
        peak, ended, laps = [0], Event(), []
        Thread(target=_watch, args=(process.pid, peak, ended), daemon=True).start()
        limit = Timer(patience, process.kill)
        limit.daemon = True
        limit.start()
        while piece := process.stdout.read1(1 << 20):
            if piece.startswith(b"done "):
                laps += [(-lap + (lap := time.perf_counter()), int(line.split()[1])) for line in piece.splitlines()]
        status, seconds = process.wait(), time.perf_counter() - start
        ended.set()
        limit.cancel()
        errors.seek(0)
        error = (errors.read().decode(errors="replace").strip() or "killed").splitlines()[-1] if status else ""
    return Run(seconds, peak[0] / 1e6, laps, f"not done in {patience:.0f} s" if seconds > patience else error)


def _watch(pid, peak, ended):
    """Less often as it goes on, so as to take no time from it."""
    with suppress(psutil.Error):
        parent, pause = psutil.Process(pid), 0.02
        while not ended.wait(pause := min(pause * 1.02, 0.25)):
            with suppress(psutil.Error):
                peak[0] = max(peak[0], sum(one.memory_info().rss for one in (parent, *parent.children(recursive=True))))
