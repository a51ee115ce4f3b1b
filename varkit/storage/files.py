"""Reading text, and writing a file whole or not at all."""

import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from varkit.errors import InputError, UsageError

PathLike = str | os.PathLike[str]

STANDARD_INPUT = Path("-")
MAX_FILE_BYTES = 1 << 30
_NAME_KEPT = 100  # characters of an output's name, in that of the file that it is written to first

_PACKAGE = Path(__file__).parents[1]
MODELS = _PACKAGE / "models" / "packaged"
# A wheel holds rules/ and lexicons/ under varkit/data; a checkout has them beside the package.
DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent


def given_or_packaged(name: PathLike, folder: str) -> Path:
    """The file, or else the table of that name in rules/ or lexicons/."""
    path, packaged = Path(name), DATA / folder / f"{name}.tsv"
    return packaged if not os.path.isfile(path) and path.name == str(name) and os.path.isfile(packaged) else path  # noqa: PTH113


def read_text(path: Path, encoding: str = "utf-8", option: str = "--encoding") -> str:
    return decode_text(read_bytes(path), path, encoding, option)


def read_bytes(path: Path) -> bytes:
    try:
        if path == STANDARD_INPUT:
            raw = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        elif path.stat().st_size <= MAX_FILE_BYTES:
            raw = path.read_bytes()
        else:
            raw = None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    if raw is None or len(raw) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than {MAX_FILE_BYTES >> 30} GB. Split it into several files.")
    return raw


def decode_text(raw: bytes, path: Path, encoding: str, option: str = "--encoding") -> str:
    try:
        text = raw.decode(encoding)
    except LookupError:
        raise UsageError(f"{option} must name an encoding, such as cp1252; got {encoding!r}.") from None
    except UnicodeDecodeError as error:
        raise _not_text(path, error.object.count(b"\n", 0, error.start), encoding, option) from None
    if (encoding != "utf-8" or b"\0" in raw) and "\0" in text:  # bytes are much quicker to search
        raise _not_text(path, text.count("\n", 0, text.index("\0")), encoding, option)
    return text.removeprefix("\ufeff")


def _not_text(path: Path, lines_before: int, encoding: str, option: str) -> InputError:
    cure = f", or give {option} (cp1252 or utf-16, say)" if option else ""
    return InputError(
        f"{path}, line {lines_before + 1}: this is a binary file, or text that is not {encoding}. "
        f"Save it as plain text in UTF-8{cure}."
    )


def split_lines(text: str) -> list[str]:
    """Unlike str.splitlines, this leaves form feeds and Unicode separators inside their line."""
    return (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).split("\n")


def check_output(path: Path, inputs: Iterable[Path] = (), *, force: bool = False) -> None:
    """Refuse an output before the work is done, rather than after."""
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Give the name of a file to write.")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: the folder {path.parent} does not exist.")
    if not path.exists():
        return
    if any(source.exists() and path.samefile(source) for source in inputs):
        raise UsageError(f"{path} is one of the inputs. Write to another file.")
    if not path.is_file():
        raise UsageError(f"{path} is not an ordinary file. Leave out -o to write to standard output.")
    if not force:
        raise UsageError(f"{path} exists. Give --force to replace it.")


@contextmanager
def atomic_writer(path: Path) -> Iterator[BinaryIO]:
    """An atomic write: a temporary file beside the target is renamed once it is whole."""
    target = path.resolve()
    partial = target.with_name(f".{target.name[:_NAME_KEPT]}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            partial.chmod(target.stat().st_mode)
        partial.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}.") from None
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, pieces: Iterable[bytes]) -> None:
    with atomic_writer(path) as file:
        file.writelines(pieces)


class PartialFiles:
    """The temporary files that `atomic_writer` left when its process was killed. A folder is searched once."""

    def __init__(self) -> None:
        self._found: dict[Path, defaultdict[str, list[Path]]] = {}

    def remove(self, output: Path) -> None:
        if (folder := output.parent) not in self._found:
            self._found[folder] = defaultdict(list)
            for file in folder.glob(".*.*.partial"):
                self._found[folder][file.name.rsplit(".", 2)[0]].append(file)
        for file in self._found[folder].pop(f".{output.name[:_NAME_KEPT]}", ()):
            file.unlink(missing_ok=True)
