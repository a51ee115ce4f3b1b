"""Downloading the sources of models that are made on the user's machine, because they may not be passed on."""

import os
import shutil
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from varkit.errors import InputError
from varkit.models.catalogue import PublishedFile, Recipe, cache_folder
from varkit.progress import tracked
from varkit.storage.files import PathLike

MIRROR = "VARKIT_MIRROR"
TIMEOUT_SECONDS = 20


def _is_address(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def fetch_sources(recipe: Recipe, mirror: PathLike | None, model: Path) -> tuple[list[Path], list[Path]]:
    """The files of its corpus and of its lexicon, checked and cached. It also makes the folder for the `model`."""
    source, folder = os.fspath(mirror or os.environ.get(MIRROR, "")), cache_folder() / "corpora"
    if source and not _is_address(source) and not Path(source).is_dir():
        raise InputError(f"{source} is neither a folder nor an http or https address. Check the mirror.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        model.parent.mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write to {cache_folder()}: {error.strerror}. Set VARKIT_HOME to a folder.") from None
    wanted = [*recipe.corpus, *recipe.lexicon]
    for file in tracked(wanted, "Fetching the files"):
        try:
            _fetch(file, folder, source)
        except OSError as error:  # which the errors of a request are too
            missing = "".join(f"  {own.url}\n" for own in wanted if _verified_copy(own, folder) is None)
            raise InputError(
                f"cannot fetch {file.name} from {_redact(source or file.url)} ({_cause(error)}). Download these\n"
                f"{missing}put them in {folder}, and run this command again. Or give --mirror with their folder."
            ) from None
    return [folder / file.name for file in recipe.corpus], [folder / file.name for file in recipe.lexicon]


def _fetch(file: PublishedFile, folder: Path, source: str) -> None:
    """Pooch moves a file into place only once it is whole and has the right hash."""
    import pooch

    if (found := _verified_copy(file, folder)) == folder / file.name:
        return
    if found is None and source and not _is_address(source):
        if not (copies := _copies(file, Path(source))):
            raise FileNotFoundError(0, "it is not there")
        found = _verified_copy(file, Path(source)) or copies[0]

    def download(url: str, target: str, _: object) -> None:
        if found:
            shutil.copyfile(found, target)
            return
        with Path(target).open("wb") as output:
            pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS, chunk_size=1 << 16)(
                url, _BoundedWriter(output, file.size), None
            )

    pooch.get_logger().setLevel("WARNING")
    url = f"{source.rstrip('/')}/{file.path}" if _is_address(source) else file.url
    try:
        pooch.retrieve(url, f"sha256:{file.sha256}", file.name, folder, downloader=download)
    except ValueError:
        raise InputError(
            f"{found or _redact(url)} is not the file that was published: its size or its SHA-256 differs, so it was "
            f"not used. Fetch it again from {file.url}."
        ) from None


class _BoundedWriter:
    """A server cannot fill the disk."""

    def __init__(self, file: Any, size: int) -> None:
        self.file, self.left, self.flush = file, size, file.flush

    def write(self, chunk: bytes) -> None:
        self.left -= len(chunk)
        if self.left < 0:
            raise ValueError("larger than published")
        self.file.write(chunk)


def _copies(file: PublishedFile, folder: Path) -> list[Path]:
    """Under our name for it or the publisher's, in the folder or below."""
    return [path for name in dict.fromkeys([file.name, Path(file.url).name]) for path in sorted(folder.rglob(name))]


def _verified_copy(file: PublishedFile, folder: Path) -> Path | None:
    import pooch

    return next((path for path in _copies(file, folder) if pooch.file_hash(str(path)) == file.sha256), None)


def _redact(source: str) -> str:
    """Without a password that an address may hold."""
    if not _is_address(source):
        return source
    parts = urlsplit(source)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()


def _cause(error: OSError) -> str:
    response = getattr(error, "response", None)
    return error.strerror or "no connection" if response is None else f"status {response.status_code}"
