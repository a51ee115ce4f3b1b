"""Models and lexicons that are made on the user's machine, because their sources may not be passed on."""

import shutil
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from varkit.errors import InputError
from varkit.models.catalogue import PublishedFile, Recipe, cache_folder
from varkit.progress import tracked

MIRROR = "VARKIT_MIRROR"
TIMEOUT_SECONDS = 20


def _is_address(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def _fetched(recipe: Recipe, source: str) -> list[Path]:
    wanted, folder = [*recipe.corpus, *recipe.lexicon], cache_folder() / "corpora"
    for file in tracked(wanted, "Fetching the files"):
        try:
            _fetch(file, folder, source)
        except OSError as error:  # which the errors of a request are too
            missing = [f"  {own.url}" for own in wanted if _sound_copy(own, folder) is None]
            raise InputError(
                "\n".join(
                    [
                        f"cannot fetch {file.name} from {_shown(source or file.url)} ({_cause(error)}). Download these",
                        *missing,
                        f"put them in {folder}, and run this command again. Or give --mirror with their folder.",
                    ]
                )
            ) from None
    return [folder / file.name for file in wanted]


def _fetch(file: PublishedFile, folder: Path, source: str) -> None:
    """Pooch moves a file into place only once it is whole and has the right hash."""
    import pooch

    if (found := _sound_copy(file, folder)) == folder / file.name:
        return
    if found is None and source and not _is_address(source):
        if not (copies := _copies(file, Path(source))):
            raise FileNotFoundError(0, "it is not there")
        found = _sound_copy(file, Path(source)) or copies[0]

    def download(url: str, target: str, _: object) -> None:
        if found:
            shutil.copyfile(found, target)
            return
        with Path(target).open("wb") as output:
            pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS, chunk_size=1 << 16)(url, _Bounded(output, file.size), None)

    pooch.get_logger().setLevel("WARNING")
    url = f"{source.rstrip('/')}/{file.path}" if _is_address(source) else file.url
    try:
        pooch.retrieve(url, f"sha256:{file.sha256}", file.name, folder, downloader=download)
    except ValueError:
        raise InputError(
            f"{found or _shown(url)} is not the file that was published: its size or its SHA-256 differs, so it was "
            f"not used. Fetch it again from {file.url}."
        ) from None


class _Bounded:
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


def _sound_copy(file: PublishedFile, folder: Path) -> Path | None:
    import pooch

    return next((path for path in _copies(file, folder) if pooch.file_hash(str(path)) == file.sha256), None)


def _shown(source: str) -> str:
    """Without a password that an address may hold."""
    if not _is_address(source):
        return source
    parts = urlsplit(source)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()


def _cause(error: OSError) -> str:
    response = getattr(error, "response", None)
    return error.strerror or "no connection" if response is None else f"status {response.status_code}"
