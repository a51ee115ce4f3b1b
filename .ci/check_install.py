"""Build varkit, install it away from the checkout, and use it: from the wheel, and again from a git address.

It needs only Python, git and a package index, and leaves nothing behind.
"""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
import threading
import urllib.request
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MAX_WHEEL_BYTES = 40_000_000
PATIENCE = 300  # seconds, for one command
ON_WINDOWS = os.name == "nt"
# Nothing may lead back to the checkout.
SURROUNDINGS = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "VARKIT"))}
# An ASCII locale is as near as POSIX comes to a Windows code page.
NO_UTF_8 = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONWARNDEFAULTENCODING": "1"}
# The arguments, what is typed, and a part of the answer.
COMMANDS = [
    ("rules tagged.tsv --rules middle-dutch --top 3", "", "gh"),
    ("classify charter.txt -m low-german-charters --report page.html", "", "Lübeck"),
    ("normalise letter.txt -m early-modern-english", "", "I have received"),
    ("normalise - -m early-modern-dutch", "Ende ghy ſult segghen", "En gij zult zeggen"),
    ("tag charter.txt -m middle-low-german", "", "brêf"),
    ("normalise library -m u-for-v --jobs 2", "", "Upon vs"),
    ("normalise - -m u-for-v", "Vpon vs", "Upon vs"),
    ("tag - -m all-nouns", "Vpon vs", "NOUN"),
]
IN_SPACY = "import spacy; spacy.blank('gml').add_pipe('varkit_tagger', config={'model': 'middle-low-german'})"


def require(condition, fault):
    if not condition:
        sys.exit(f"The install check failed: {fault}")


def run(*command, env=SURROUNDINGS, **options):
    done = subprocess.run(
        command, check=False, env=env, capture_output=True, encoding="utf-8", errors="replace", **options
    )
    require(done.returncode == 0, f"{' '.join(map(str, command))}\n{done.stdout}{done.stderr}")
    return done


def snapshot(repository):
    """Commits the checkout as it stands to a repository of its own, and returns the names of its files."""
    run("git", "init", "--bare", repository)
    git = ["git", f"--git-dir={repository}", f"--work-tree={ROOT}"]
    run(*git, "add", "--all", cwd=ROOT)
    settings = ["-c", "user.name=check", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    run(*git, *settings, "commit", "--no-verify", "-m", "Snapshot", cwd=ROOT)
    return set(run(*git, "ls-files", "-z", cwd=ROOT).stdout.rstrip("\0").split("\0"))


def check_contents(sdist, wheel, sources):
    with tarfile.open(sdist) as archive:
        held = {member.name.partition("/")[2] for member in archive if member.isfile()}
    strays = held - {name for name in sources if not name.startswith(".")} - {"PKG-INFO", ".gitignore"}
    require(not strays, f"the sdist holds {sorted(strays)}")

    wanted = {name for name in sources if name.startswith("varkit/")}
    wanted |= {f"varkit/data/{name}" for name in sources if name.startswith(("rules/", "lexicons/"))}
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    require(held == wanted, f"the wheel lacks {sorted(wanted - held)}, and should not hold {sorted(held - wanted)}")

    size = wheel.stat().st_size
    print(f"The wheel has {size / 1e6:.1f} MB, and the sdist {sdist.stat().st_size / 1e6:.1f} MB.", flush=True)
    require(size < MAX_WHEEL_BYTES, f"the wheel must stay under {MAX_WHEEL_BYTES / 1e6:.0f} MB")


def check_use(python, folder):
    shutil.copytree(ROOT / "examples", folder)
    (folder / "library").mkdir()
    for name in "ab":  # enough for a task each
        (folder / "library" / f"{name}.txt").write_bytes(b"Vpon vs\n" * 30_000)
    varkit = shutil.which("varkit", path=python.parent)
    require(varkit, f"there is no varkit in {python.parent}")
    place = {"cwd": folder, "env": SURROUNDINGS | NO_UTF_8 | {"VARKIT_HOME": str(folder / "home")}}
    for arguments, typed, expected in COMMANDS:
        done = run(varkit, *arguments.split(), input=typed, timeout=PATIENCE, **place)
        require(expected in done.stdout, f"varkit {arguments} does not say {expected!r}:\n{done.stdout}")
        own_warning = re.search(r"site-packages[/\\]varkit[/\\].*Warning.*", done.stderr)
        require(not own_warning, own_warning and own_warning[0])
    run(python, "-c", IN_SPACY, timeout=PATIENCE, **place)
    check_review(varkit, place)


def check_review(varkit, place):
    command = [varkit, "review", "my.review", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8", **place) as server:
        watchdog = threading.Timer(PATIENCE, server.kill)
        watchdog.start()
        try:
            said = ""
            while not (address := re.search(r"http://127\.0\.0\.1:\d+/", said)):
                said += (line := server.stderr.readline())
                require(line, f"varkit review did not start:\n{said}")
            require(b"main.js" in fetched(address[0], "text/html"), "the review page loads no script")
            require(b"import " in fetched(address[0] + "main.js", "text/javascript"), "main.js is no module")
            question = json.dumps({"text": "I haue", "model": "early-modern-english"}).encode()
            answer = json.loads(fetched(address[0] + "api/normalise", "application/json", question))
            require(answer["text"] == "I have", f"the review API answers {answer}")
        finally:
            server.send_signal(signal.SIGTERM)
            said = server.communicate()[1]
            watchdog.cancel()
    require(ON_WINDOWS or server.returncode == 0, f"varkit review did not stop cleanly:\n{said}")  # there it is killed


def fetched(address, kind, question=None):
    request = urllib.request.Request(address, question, {"content-type": "application/json"})
    without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with without_proxy.open(request, timeout=PATIENCE) as answer:
        require(answer.headers.get_content_type() == kind, f"{address} is not served as {kind}")
        return answer.read()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--here", action="store_true", help="install into this Python's environment, and not a new one")
    here = parser.parse_args().here
    with tempfile.TemporaryDirectory() as name:
        scratch, python = Path(name), Path(sys.executable)
        if not here:
            venv.create(scratch / "venv", with_pip=True, symlinks=not ON_WINDOWS)
            python = scratch / "venv" / ("Scripts/python.exe" if ON_WINDOWS else "bin/python")
        pip = [python, "-m", "pip"]
        run(*pip, "install", "--no-compile", "build", ROOT / "tests" / "plug_in", cwd=scratch)
        run(python, "-m", "build", "--outdir", scratch, ROOT, cwd=scratch)  # the wheel is built from the sdist
        (sdist,), (wheel,), repository = scratch.glob("*.tar.gz"), scratch.glob("*.whl"), scratch / "varkit.git"
        check_contents(sdist, wheel, snapshot(repository))
        for kind, source in {"the wheel": wheel, "git": f"git+{repository.as_uri()}"}.items():
            run(*pip, "uninstall", "--yes", "varkit", cwd=scratch)
            run(*pip, "install", "--no-compile", source, cwd=scratch)
            check_use(python, scratch / f"used from {kind}")
            print(f"Installed from {kind}, varkit works on Python {sys.version.split()[0]}.", flush=True)


if __name__ == "__main__":
    main()
