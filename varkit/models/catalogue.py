"""Finding models by path or by name."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from varkit.errors import InputError
from varkit.storage.files import MODELS, PathLike
from varkit.storage.model_file import SUFFIX, read_manifest
from varkit.storage.records import from_tree

RECIPES = MODELS / "recipes.json"
PLUG_INS = {"normaliser": "varkit.normalisers", "tagger": "varkit.taggers"}  # the groups of entry points
_GROUPS = PLUG_INS | {"matcher": "varkit.matchers"}  # a matcher is no model that can be listed


@dataclass(frozen=True)
class PublishedFile:
    """`path` is its place on a mirror."""

    path: str
    url: str
    sha256: str
    size: int

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


@dataclass(frozen=True)
class Recipe:
    """What `varkit models get` makes a model of."""

    kind: str
    description: str
    credit: str
    licence: str
    corpus: list[PublishedFile]
    lexicon: list[PublishedFile]


def recipes() -> dict[str, Recipe]:
    return {name: from_tree(Recipe, tree) for name, tree in json.loads(RECIPES.read_bytes()).items()}


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("VARKIT_HOME") or user_cache_path("varkit", appauthor=False)).expanduser()


def fetched_path(name: str) -> Path:
    return cache_folder() / "models" / f"{name}{SUFFIX}"


def _packaged_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted(MODELS.glob(f"*{SUFFIX}"))}


def installed_models() -> dict[str, Path]:
    return _packaged_models() | {name: fetched_path(name) for name in recipes() if fetched_path(name).is_file()}


def find_model(model: PathLike) -> Path:
    if Path(model).is_file():
        return Path(model)
    if found := _packaged_models().get(str(model)) or installed_models().get(str(model)):
        return found
    if str(model) in recipes():
        raise InputError(f"{model} is made on your own machine, and is not there yet. Run `varkit models get {model}`.")
    raise InputError(
        f"{model} is neither a model file nor a packaged model ({', '.join(installed_models())}). "
        "Check the path, see `varkit models list`, or make a model with `varkit train`."
    )


def kind_of(model: object) -> str | None:
    """Of a model file or a name. Anything else has none."""
    if not isinstance(model, str | os.PathLike):
        return None
    if not Path(model).is_file() and (recipe := recipes().get(str(model))):
        return recipe.kind
    return read_manifest(find_model(model))["kind"] if Path(model).is_file() or model in _packaged_models() else None


def packaged_name(path: Path) -> str | None:
    return path.stem if _packaged_models().get(path.stem) == path else None


def plug_in(kind: str, name: str) -> Any:
    """What another package offers under this name, unless a file or one of varkit's models has it."""
    if Path(name).is_file() or name in _packaged_models() or name in installed_models():
        return None
    return entry_point(_GROUPS[kind], name)


def resolve_plug_in(kind: str, model: object, protocol: type, method: str) -> Any:
    """What the plug-in of this name makes. Anything else stays as it is."""
    if not (isinstance(model, str) and (make := plug_in(kind, model))):
        return model
    if not isinstance(made := make(), protocol):
        raise InputError(f"The plug-in {model} made no {kind}: that needs a method {method}.")
    return made


def entry_point(group: str, name: str) -> Any:
    from importlib.metadata import entry_points  # slow, so only for names that are not ours

    for entry in entry_points(group=group, name=name):
        try:
            return entry.load()
        except (ImportError, AttributeError) as error:
            raise InputError(f"The plug-in {name} cannot be loaded ({error}). Install it again.") from error
    return None
