"""From any format to another, and from results back into the user's own file."""

from collections.abc import Iterable
from pathlib import Path

from varkit.errors import UsageError, require_choice
from varkit.formats.arguments import Source
from varkit.formats.conversion import Result, annotated_texts
from varkit.formats.endings import CONVERTED, HANDED_BACK, format_named
from varkit.formats.writing import WRITERS, written
from varkit.storage.files import PathLike, check_output, written_whole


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
    annotated, inputs = annotated_texts(texts)
    formats = {text.document.format for text in annotated}
    own = formats.pop() if len(formats) == 1 else ""
    if format is None and output is None and own not in HANDED_BACK:
        raise UsageError(f"Give an output, or a format: {', '.join(WRITERS)}.")
    format = format or (own if output is None else format_named(Path(output), CONVERTED, own))
    require_choice("format", format, WRITERS)
    if output is not None:
        check_output(Path(output), inputs, force=force)
    content = written(annotated, format, overwrite=overwrite)
    if output is not None:
        with written_whole(Path(output)) as file:
            file.write(content)
    return content
