"""Listing, describing and fetching models."""

from pathlib import Path
from typing import Any

from varkit.errors import UsageError
from varkit.models.catalogue import fetched_path, find_model, installed_models, recipes
from varkit.models.downloads import fetch_sources
from varkit.models.semantic_lexicons import pack_lexicon
from varkit.progress import notes
from varkit.storage.files import PathLike
from varkit.storage.model_file import read_manifest


def get_model(name: str, *, mirror: PathLike | None = None, force: bool = False) -> Path:
    """Download a model's corpus, check it, train on it, and keep the model, which then goes by its name.
    A semantic lexicon is only downloaded and checked.

    `mirror` is an address or a folder that stands in for the publisher. `force` trains anew.
    """
    # Listing models does not wait for the learners to be imported.
    from varkit.api.normalisation import train_normaliser
    from varkit.api.tagging import train_tagger

    recipe, path = recipes().get(name), installed_models().get(name)
    if path and not (force and recipe):
        notes.info(f"{name} is ready to use." + " Give --force to make it anew." * bool(recipe))
        return path
    if recipe is None:
        raise UsageError(f"There is no model {name!r} to get. Choose from {', '.join(recipes())}.")
    notes.info(f"{name}: {recipe.description}\nSource: {recipe.credit}\nTerms: {recipe.licence}")
    path = fetched_path(name)
    corpus, lexicon = fetch_sources(recipe, mirror, path)
    about: dict[str, Any] = {"description": recipe.description, "credit": recipe.credit, "licence": recipe.licence}
    if recipe.kind == "tagger":
        train_tagger(corpus, path, force=True, **about)
    elif recipe.kind == "lexicon":
        pack_lexicon(lexicon, path, about)
    else:
        train_normaliser(corpus, path, lexicon=lexicon, force=True, **about)
    notes.info(f"{name} is ready to use, and is kept in {path.parent}.")
    return path


def describe_model(model: PathLike) -> dict[str, Any]:
    """The model's manifest: kind, settings, training summary, measured quality, credit and licence."""
    return read_manifest(find_model(model))


def list_models() -> dict[str, dict[str, Any]]:
    """The manifests of the models that are ready to use, by name."""
    return {name: read_manifest(path) for name, path in installed_models().items()}
