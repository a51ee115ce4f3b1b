"""Finding models by path or by name."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from varkit.errors import InputError
from varkit.storage.files import MODELS, PathLike
from varkit.storage.model_file import SUFFIX, read_manifest


def _packaged() -> dict[str, Path]:
    return {path.stem: path for path in sorted(MODELS.glob(f"*{SUFFIX}"))}


def find_model(model: PathLike) -> Path:
    if Path(model).is_file():
        return Path(model)
    if str(model) in _packaged():
        return _packaged()[str(model)]
    raise InputError(
        f"{model} is neither a model file nor a packaged model ({', '.join(_packaged())}). "
        "Check the path, or make a model with `varkit train`."
    )


def packaged_name(path: Path) -> str | None:
    return path.stem if _packaged().get(path.stem) == path else None


def plug_in(group: str, name: str) -> Callable[[], object] | None:
    """What another package offers under this name, unless a file or a packaged model has it."""
    if Path(name).is_file() or name in _packaged():
        return None
    from importlib.metadata import entry_points  # slow, so only for names that are not ours

    for entry in entry_points(group=group, name=name):
        try:
            return entry.load()
        except (ImportError, AttributeError) as error:
            raise InputError(f"The plug-in {name} cannot be loaded ({error}). Install it again.") from error
    return None


def describe_model(model: PathLike) -> dict[str, Any]:
    """The model's manifest: kind, settings, training summary, measured quality, credit and licence."""
    return read_manifest(find_model(model))


def list_models() -> dict[str, dict[str, Any]]:
    """The manifests of the packaged models, by name."""
    return {name: read_manifest(path) for name, path in _packaged().items()}
