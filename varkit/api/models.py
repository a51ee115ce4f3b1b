"""Listing, describing and fetching models."""

import os
from pathlib import Path
from typing import Any

from varkit.api.normalisation import train_normaliser
from varkit.api.tagging import train_tagger
from varkit.errors import InputError, UsageError
from varkit.models.catalogue import cache_folder, fetched_path, find_model, installed_models, recipes
from varkit.models.downloads import MIRROR, _fetched, _is_address
from varkit.models.semantic_lexicons import pack_lexicon
from varkit.progress import notes
from varkit.storage.files import PathLike
from varkit.storage.model_file import read_manifest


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


def describe_model(model: PathLike) -> dict[str, Any]:
    """The model's manifest: kind, settings, training summary, measured quality, credit and licence."""
    return read_manifest(find_model(model))


def list_models() -> dict[str, dict[str, Any]]:
    """The manifests of the models that are ready to use, by name."""
    return {name: read_manifest(path) for name, path in installed_models().items()}
