"""From any format to another, and from results back into the user's own file."""

from collections.abc import Iterable
from pathlib import Path

from varkit.formats.arguments import Source
from varkit.formats.conversion import Result, convert_texts
from varkit.storage.files import PathLike


def convert(
    texts: Source | Result | Iterable[Result],
    output: PathLike | None = None,
    *,
    format: str | None = None,
    overwrite: bool = False,
    force: bool = False,
) -> bytes:
    """One file's content, which is also written to `output`. The texts may be what `normalise` or `tag` returned.

    The format goes by the ending of `output`, or else is the texts' own. In their own format, TEI, FoLiA and CoNLL-U
    come back whole, and keep the annotation that they have unless `overwrite` is true.
    """
    return convert_texts(texts, None if output is None else Path(output), format, overwrite=overwrite, force=force)
