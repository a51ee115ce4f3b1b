"""What every loaded model does: saving itself, saying what it is, and taking texts from any iterable."""

import io
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from varkit.arrays import batches_up_to
from varkit.corpus.document import Document
from varkit.corpus.texts import Texts, as_documents
from varkit.storage.files import PathLike, check_output
from varkit.storage.model_file import pack_model, write_model

Result = TypeVar("Result")
PIPED_CHARACTERS = 500_000  # in one batch
TEXT_OVERHEAD = 100  # characters that each text counts for beside its own, so that empty ones fill a batch too


class Model:
    compact: ClassVar[bool] = True  # whether all of its file is compressed
    manifest: dict[str, Any]

    def __repr__(self) -> str:
        about = " ".join(self.manifest.get("description", "").split())
        return f"<{type(self).__name__}{f': {about[:99]}' * bool(about)}{'…' * (len(about) > 99)}>"

    def save(self, path: PathLike, *, force: bool = False) -> None:
        state = self._state()
        check_output(Path(path), force=force)
        write_model(Path(path), self.manifest, state, compact=self.compact)

    def to_bytes(self) -> bytes:
        """The content of the model file."""
        pack_model(content := io.BytesIO(), self.manifest, self._state(), compact=self.compact)
        return content.getvalue()

    def _state(self) -> dict[str, Any]:
        raise NotImplementedError


def piped(texts: Texts, apply: Callable[[list[Document]], Iterable[Result]]) -> Iterator[Result]:
    """A result for each text, computed a batch at a time as they are asked for."""
    batches = batches_up_to(as_documents(texts), PIPED_CHARACTERS, lambda text: len(text.text) + TEXT_OVERHEAD)
    return chain.from_iterable(map(apply, batches))


def provenance(description: str, credit: str, licence: str, base: Model | None = None) -> dict[str, str]:
    """For a manifest. An adapted model keeps the credit and the licence of its base."""
    inherited = base.manifest if base else {}
    return {
        "description": description or (f"Adapted from: {inherited['description']}" if base else ""),
        "credit": " ".join(filter(None, [credit, inherited.get("credit")])),
        "licence": licence or inherited.get("licence", ""),
    }
