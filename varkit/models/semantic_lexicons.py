"""Finding semantic lexicons: those that `varkit models get` has fetched, and the user's tables."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from varkit.errors import InputError, UsageError, some
from varkit.formats.senses import Sense, read_senses
from varkit.models.catalogue import find_model, recipes
from varkit.storage.files import DATA, PathLike
from varkit.storage.model_file import SUFFIX, damage_reported, read_model, write_model
from varkit.storage.records import from_tree

KIND = "lexicon"
Lexicons = PathLike | Iterable[PathLike]


def pack_lexicon(tables: Sequence[Path], path: Path, about: Mapping[str, Any]) -> None:
    """A phrase outranks its words, so one vague template would give every *give me* and *see him* the same field."""
    published = [sense for table in tables for sense in read_senses(table)]
    senses = [sense for sense in published if not sense.is_vague]
    phrases = sum(sense.is_phrase for sense in senses)
    entries = {"words": len(senses) - phrases, "phrases": phrases, "left_out_as_vague": len(published) - len(senses)}
    write_model(path, {"kind": KIND, **about, "entries": entries}, {"senses": senses}, compact=True)


def senses_of(lexicons: Lexicons) -> list[Sense]:
    """In the order given. A fetched lexicon brings varkit's own table of periods for it."""
    if not isinstance(lexicons, os.PathLike | Iterable):
        raise UsageError(f'semantic names one or more lexicons, such as "usas-english"; got {lexicons!r}.')
    named = [lexicons] if isinstance(lexicons, str | os.PathLike) else lexicons
    return [sense for lexicon in named for sense in _senses(lexicon)]


def _senses(lexicon: PathLike) -> list[Sense]:
    path, names = Path(lexicon), [name for name, recipe in recipes().items() if recipe.kind == KIND]
    if path.is_file() and path.suffix != SUFFIX:
        return read_senses(path)
    if not path.is_file() and str(lexicon) not in names:
        raise InputError(f"{lexicon} is neither a table of senses nor a lexicon ({some(names)}). Check the path.")
    found = find_model(lexicon)
    with damage_reported(found):
        senses = from_tree(list[Sense], read_model(found, KIND)[1]["senses"])
    periods = DATA / "lexicons" / f"{found.stem}-periods.tsv"
    return senses + (read_senses(periods) if periods.is_file() else [])
