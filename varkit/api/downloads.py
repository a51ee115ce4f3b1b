"""Models and lexicons that are made on the user's machine, because their sources may not be passed on."""

import os
import shutil
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from varkit.api.models import PublishedFile, Recipe, cache_folder, fetched_path, installed_models, recipes
from varkit.api.normaliser_training import train_normaliser
from varkit.api.semantic_lexicons import pack_lexicon
from varkit.api.tagger_training import train_tagger
from varkit.errors import InputError, UsageError
from varkit.progress import notes, tracked
from varkit.storage.files import PathLike

MIRROR = "VARKIT_MIRROR"
TIMEOUT_SECONDS = 20


def get_model(name: str, *, mirror: PathLike | None = None, force: bool = False) -> Path:
    """Download a model's corpus, check it, train on it, and keep the model, which then goes by its name.
    A semantic lexicon is only downloaded and checked.

    `mirror` is an address or a folder that stands in for the publisher. `force` trains anew.
    """
    recipe, path = recipes().get(name), installed_models().get(name)
    if path and not (force and recipe):
        notes.info(f"{name} is ready to use." + " Give --force to make it anew." * bool(recipe))
        return path
    if recipe is None:
        raise UsageError(f"There is no model {name!r} to get. Choose from {', '.join(recipes())}.")
    notes.info(f"{name}: {recipe.description}\nSource: {recipe.credit}\nTerms: {recipe.licence}")
    source = os.fspath(mirror or os.environ.get(MIRROR, ""))
    if source and not _is_address(source) and not Path(source).is_dir():
        raise InputError(f"{source} is neither a folder nor an http or https address. Check the mirror.")
    try:
        (cache_folder() / "corpora").mkdir(parents=True, exist_ok=True)
        fetched_path(name).parent.mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write to {cache_folder()}: {error.strerror}. Set VARKIT_HOME to a folder.") from None
    files = _fetched(recipe, source)
    corpus, lexicon = files[: len(recipe.corpus)], files[len(recipe.corpus) :]
    about: dict[str, Any] = {"description": recipe.description, "credit": recipe.credit, "licence": recipe.licence}
    if recipe.kind == "tagger":
        train_tagger(corpus, fetched_path(name), force=True, **about)
    elif recipe.kind == "lexicon":
        pack_lexicon(lexicon, fetched_path(name), about)
    else:
        train_normaliser(corpus, fetched_path(name), lexicon=lexicon, force=True, **about)
    notes.info(f"{name} is ready to use, and is kept in {fetched_path(name).parent}.")
    return fetched_path(name)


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
