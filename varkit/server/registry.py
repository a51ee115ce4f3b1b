"""The models that a request may name. A name is looked up here, and never taken for a path."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import varkit
from varkit.errors import UsageError, some
from varkit.models.catalogue import PLUG_INS

_OWN = "Trained in this project"
_PLUG_INS = PLUG_INS | {"pipeline": "spacy_models"}
_LOADERS: dict[str, Callable[[Any], Any]] = {
    "normaliser": varkit.load_normaliser,
    "tagger": varkit.load_tagger,
    "classifier": varkit.load_classifier,
    "pipeline": lambda name: import_module("spacy").load(name),
}


@dataclass(frozen=True)
class ModelEntry:
    """`kind` is normaliser, tagger, classifier, lexicon or pipeline."""

    name: str
    kind: str
    description: str = ""


class ModelRegistry:
    """Those that are installed, the files that the command named, and the project's own."""

    def __init__(self, project: varkit.Project, files: Sequence[Path]) -> None:
        self.project, self._loaded = project, dict[str, Any]()
        chosen = project.state().models
        earlier = [path for path in map(Path, (chosen.normaliser, chosen.tagger)) if path.is_absolute()]
        self.files = {path.name: path.absolute() for path in [*earlier, *files] if path.is_file()}
        self.others = _entries({name: varkit.describe_model(path) for name, path in self.files.items()})
        for kind, group in _PLUG_INS.items():
            self.others += [ModelEntry(one.name, kind) for one in entry_points(group=group)]

    def models(self) -> list[ModelEntry]:
        own = (ModelEntry(name, kind, _OWN) for name, kind in self.project.state().own_models.items())
        return [*_entries(varkit.list_models()), *self.others, *own]

    def source(self, name: str, kind: str) -> str:
        """What the API takes for it."""
        names = [model.name for model in self.models() if model.kind == kind]
        if name and name not in names:
            raise UsageError(f"There is no {kind} {name[:100]!r} here. Choose from: {some(names, 12) or 'none'}.")
        return str(self.files.get(name, name))

    def loaded(self, name: str, kind: str) -> Any:
        source = self.source(name or "?", kind)
        if name not in self._loaded:
            is_own = name in self.project.state().own_models
            self._loaded[name] = _LOADERS[kind](self.project.export_model(name) if is_own else source)
        return self._loaded[name]


def _entries(manifests: Mapping[str, Mapping[str, Any]]) -> list[ModelEntry]:
    return [ModelEntry(name, about["kind"], about.get("description", "")) for name, about in manifests.items()]
