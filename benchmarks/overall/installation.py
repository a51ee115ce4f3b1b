"""The first run after an installation, and runs in one that nothing can be written to."""

import os
import stat
import subprocess
import sys

from benchmarks.overall import processes
from benchmarks.overall.features import CLASSIFIER, ENGLISH, TAGGER

EXAMPLES = processes.ROOT / "examples"
COMMANDS = {
    "normalise": ["normalise", EXAMPLES / "letter.txt", "-m", ENGLISH],
    "tag": ["tag", EXAMPLES / "charter.txt", "-m", TAGGER],
    "classify": ["classify", EXAMPLES / "charter.txt", "-m", CLASSIFIER],
    "report": ["classify", EXAMPLES / "charter.txt", "-m", CLASSIFIER, "--report", "page.html", "--force"],
}


def rows(scratch):
    """varkit alone is installed anew, with an empty home. pip compiles it to bytecode, and uv does not."""
    yield "| A page, in seconds | First run | Second run | Read-only | Read-only, never compiled |"
    yield "|---|---|---|---|---|"
    compiled, bare = _installed(scratch / "compiled"), _installed(scratch / "bare", "--no-compile")
    times = {
        name: [_seconds(command, compiled, scratch, scratch / name) for _ in range(2)]
        for name, command in COMMANDS.items()
    }
    for folder in (compiled, bare):
        before = _set_writable(folder, False)
        for name, command in COMMANDS.items():
            # A home within a file cannot be written to even by root, whom permissions do not stop.
            times[name].append(
                _seconds(command, folder, scratch, folder / "varkit" / "py.typed" / "home", PYTHONDONTWRITEBYTECODE="1")
            )
        assert _set_writable(folder, True) == before, "varkit wrote to its installation"
    for name, own in times.items():
        yield f"| {name} | {' | '.join(own)} |"


def _installed(folder, *options):
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", folder, *options, processes.ROOT]
    subprocess.run(install, check=True, capture_output=True)
    return folder


def _seconds(command, installation, scratch, home, **variables):
    homes = dict.fromkeys(("HOME", "USERPROFILE", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "VARKIT_HOME"), str(home))
    environment = os.environ | homes | variables | {"PYTHONPATH": str(installation)}
    run = processes.run([sys.executable, "-m", "varkit", *command], cwd=scratch, env=environment)
    return run.error or f"{run.seconds:.2f}"


def _set_writable(folder, is_writable):
    """Returns the state of its files."""
    paths = [folder, *folder.rglob("*")]
    for path in paths:
        mode = path.stat().st_mode
        path.chmod(mode | stat.S_IWUSR if is_writable else mode & ~0o222)
    return {path: path.stat().st_mtime_ns for path in paths}
