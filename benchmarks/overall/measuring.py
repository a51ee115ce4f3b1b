"""One feature at one size, through each interface and by each peer, as rows of a table."""

import math
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.overall import processes, texts
from benchmarks.overall.features import FEATURES
from benchmarks.overall.peers import PEERS, model_path

WAYS = ("command", "two-jobs", "API", "spaCy", "web", "peers")
HEADER = (
    "| Feature | Size | Through | Cold, s | Cold, words/s | Warm, words/s | Peak MB | Times the fastest peer |\n"
    "|---|---|---|---|---|---|---|---|"
)
QUICK_SECONDS, REPEATS = 3, 3  # of runs so short that noise would decide


class Measure(NamedTuple):
    """Cold is from the start of the process. Warm is a second text of the same size, with all that the first left."""

    way: str
    seconds: float
    cold: float
    warm: float | None
    megabytes: float
    is_cut_short: bool = False
    error: str = ""


def rows(name, size, ways, folder, most_seconds):
    feature = FEATURES[name]
    # In a library, all but the first few files are warm.
    is_once = size == "library" or name.startswith(("train", "evaluate"))
    inputs = [texts.made(feature.input, size, folder, seed) for seed in range(1 if is_once else 2)]
    offered = {
        "command": feature.command,
        "two-jobs": feature.has_jobs and size == "library",
        "API": feature.api,
        "spaCy": feature.spacy,
        "web": feature.web,
    }
    peers = feature.peers if "peers" in ways else ()
    for peer in peers:
        if PEERS[peer][1] and not model_path(peer, folder).exists():
            PEERS[peer][1](model_path(peer, folder))
    theirs = [_best(name, peer, inputs, folder, most_seconds) for peer in peers]
    fastest = [max((getattr(one, when) or 0 for one in theirs), default=0) for when in ("cold", "warm")]
    for way in [way for way in ways if offered.get(way)]:
        yield _row(name, size, _best(name, way, inputs, folder, most_seconds), fastest)
    yield from (_row(name, size, one._replace(way=f"*{one.way}*"), (0, 0)) for one in theirs)


def _row(name, size, one, fastest):
    if one.error:
        return f"| {name} | {size} | {one.way} | {one.error[:150]} | | | | |"
    ratios = ", ".join(
        f"{ours / theirs:.2g}" for ours, theirs in zip((one.cold, one.warm), fastest, strict=True) if ours and theirs
    )
    rates = [f"{float(f'{rate:.3g}'):,.0f}" if rate else "" for rate in (one.cold, one.warm)]
    cells = [
        name,
        size,
        one.way,
        f"{one.seconds:.2f}" + " (stopped)" * one.is_cut_short,
        *rates,
        f"{one.megabytes:.0f}",
        ratios,
    ]
    return f"| {' | '.join(cells)} |"


def _best(*arguments):
    tries = [_measure(*arguments)]
    while tries[0].seconds < QUICK_SECONDS and not tries[0].error and len(tries) < REPEATS:
        tries.append(_measure(*arguments))
    best = min(tries, key=lambda one: one.seconds)
    return best._replace(warm=max(one.warm or 0 for one in tries) or None)


def _measure(name, way, inputs, folder, most_seconds):
    with tempfile.TemporaryDirectory() as scratch:
        if way in ("command", "two-jobs"):
            run = _command(FEATURES[name].command + " --jobs 2" * (way == "two-jobs"), inputs[0][0], Path(scratch))
            laps = [(run.seconds, len(inputs[0][1]))]
        else:
            client = [sys.executable, "-m", "benchmarks.overall.client", name, way, folder, scratch, most_seconds]
            # A peer cannot be stopped within its one file.
            patience = min(processes.PATIENCE, 4 * most_seconds if way in PEERS else math.inf)
            laps = (run := processes.run([*client, *(path for path, _ in inputs)], patience=patience)).laps
    if run.error:
        return Measure(way, 0, 0, None, 0, error=run.error)
    cold, warm, *_ = [
        sum(words[:done]) / seconds for (seconds, done), (_, words) in zip(laps, inputs, strict=False)
    ] + [None]
    return Measure(way, laps[0][0], cold, warm, run.megabytes, laps[0][1] < len(inputs[0][1]))


def _command(command, folder, scratch):
    files = sorted(folder.glob("[!.]*"))
    paths = {"IN": folder, "FILE": files[0], "OUT": scratch / "out", "OUT.html": scratch / "out.html"}
    stdin = b"\n".join(file.read_bytes() for file in files) if " - " in command else b""
    return processes.run([sys.executable, "-m", "varkit", *(paths.get(word, word) for word in command.split())], stdin)
