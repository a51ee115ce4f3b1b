"""A model as one zip file: `manifest.json`, and NumPy arrays that `state.json` refers to. No pickle."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from tokenize import TokenError
from typing import Any, BinaryIO, TypeVar, cast

import numpy as np

from varkit.errors import InputError, VarkitError
from varkit.storage.files import atomic_writer
from varkit.storage.records import MISFITS, checked, parsed_json

FORMAT = "varkit-model"
OLDEST_FORMAT, FORMAT_VERSION = 3, 4
SUFFIX = ".varkit"
MAX_UNPACKED_BYTES = 4 << 30
MAX_JSON_BYTES = 256 << 20
ALWAYS_ALLOWED_BYTES, MAX_GROWTH = 200 << 20, 100
MAX_SIDE = 1 << 24  # of a matrix that is sparse or empty, and so takes no room in the file
# Unpacking takes longer than classifying a text, so only what shrinks to this share is compressed.
WORTH_COMPRESSING = 0.4
_DAMAGE = (*MISFITS, zipfile.BadZipFile, zlib.error, EOFError, SyntaxError, TokenError, MemoryError, OSError)
_MANIFEST = {
    "kind": str,
    "description": str,
    "credit": str,
    "licence": str,
    "settings": dict,
    "training": dict,
    "quality": dict,
}

Method = TypeVar("Method", bound=Callable[..., Any])


class UnsuitableModelError(InputError):
    """A sound model that is not for this use."""


def write_model(path: Path, manifest: Mapping[str, Any], state: Mapping[str, Any], *, compact: bool = False) -> None:
    with atomic_writer(path) as file:
        pack_model(file, manifest, state, compact=compact)


def pack_model(file: BinaryIO, manifest: Mapping[str, Any], state: Mapping[str, Any], *, compact: bool) -> None:
    """`state` is a tree of JSON values, arrays and sparse matrices. One that occurs twice is stored once.

    A `compact` model has every member compressed.
    """
    from scipy import sparse

    arrays: dict[int, tuple[str, np.ndarray]] = {}

    def refer(value: object) -> object:
        if isinstance(value, sparse.csc_array | sparse.csr_array):
            return {
                "$sparse": value.format,
                "shape": value.shape,
                "parts": [value.data, value.indices, value.indptr],
            }
        if isinstance(value, np.ndarray):
            name, _ = arrays.setdefault(id(value), (f"arrays/{len(arrays)}.npy", value))
            return {"$array": name, "dtype": value.dtype.str}
        if isinstance(value, np.generic):
            return value.item()
        raise TypeError(f"A model cannot hold a {type(value).__name__}.")

    header = {"format": FORMAT, **manifest, "format_version": FORMAT_VERSION}  # an old model is saved as migrated
    with zipfile.ZipFile(file, "w") as archive:
        _add(archive, "manifest.json", json.dumps(header, indent=1, ensure_ascii=False).encode(), compact)
        _add(archive, "state.json", json.dumps(state, default=refer, ensure_ascii=False).encode(), compact)
        for name, array in arrays.values():
            content = io.BytesIO()
            np.save(content, _narrowed(array), allow_pickle=False)
            _add(archive, name, content.getvalue(), compact)


def _add(archive: zipfile.ZipFile, name: str, content: bytes, always: bool) -> None:
    sample = content[len(content) // 2 :][: 1 << 16]
    shrinks = always or len(zlib.compress(sample, 1)) < WORTH_COMPRESSING * len(sample)
    # ZipInfo carries a fixed time, so that the same model gives the same bytes.
    archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED if shrinks else zipfile.ZIP_STORED)


def _narrowed(array: np.ndarray) -> np.ndarray:
    """The array in one or two bytes a number, where that loses nothing."""
    for dtype in {"f": ["f2"], "i": ["u1", "u2"]}.get(array.dtype.kind, []):
        with np.errstate(over="ignore"):
            narrow = array.astype(dtype)
        if np.array_equal(narrow, array):
            return narrow
    return array


def read_manifest(path: Path) -> dict[str, Any]:
    with _opened(path) as (_, manifest):
        return manifest


def read_model(path: Path | bytes, kind: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """The manifest and the state, from a file or its content."""
    with _opened(path) as (archive, manifest):
        if manifest["kind"] != kind:
            raise UnsuitableModelError(f"{_named(path)} is a {manifest['kind']}, not a {kind}. Choose a {kind}.")
        loaded: dict[str, Any] = {}

        def resolve(node: dict[str, Any]) -> Any:
            if "$array" in node:
                if node["$array"] not in loaded:
                    loaded[node["$array"]] = _array(_member(archive, node["$array"]), np.dtype(node["dtype"]))
                return loaded[node["$array"]]
            if "$sparse" in node:
                from scipy import sparse  # slow to import, and only classifiers need it

                _check_sides(node["shape"])
                layout = {"csc": sparse.csc_array, "csr": sparse.csr_array}[node["$sparse"]]
                values, indices, starts = node["parts"]
                matrix = layout((values, indices, starts), shape=node["shape"])
                matrix.check_format(full_check=True)  # SciPy's loops trust the indices
                return matrix
            return node

        return manifest, parsed_json(_member(archive, "state.json").decode(), dict, resolve)


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # no other unpacks piecemeal
        raise ValueError(f"{name} is packed in an unusual way")
    with archive.open(member) as file:
        return file.read(member.file_size + 1)  # the stated size may be false


def _array(content: bytes, dtype: np.dtype[Any]) -> np.ndarray:
    """Unlike `np.load`, this takes no memory on the word of the header."""
    file = io.BytesIO(content)
    np.lib.format.read_magic(file)
    shape, is_fortran, stored = np.lib.format.read_array_header_1_0(file)
    if stored != dtype and not {stored.kind, dtype.kind} <= set("biuf"):
        raise ValueError("an array holds no numbers")
    array = np.frombuffer(content, stored, offset=file.tell()).reshape(shape, order="F" if is_fortran else "C")
    if not array.size:
        _check_sides(shape)
    with np.errstate(over="raise", invalid="raise"):
        return array.astype(dtype)


def _check_sides(shape: Sequence[int]) -> None:
    if max(shape) > MAX_SIDE:
        raise ValueError(f"a matrix has over {MAX_SIDE:,} rows or columns")


def _named(path: Path | bytes) -> str:
    return "The stored model" if isinstance(path, bytes) else str(path)


@contextmanager
def damage_reported(path: Path | bytes) -> Iterator[None]:
    try:
        yield
    except UnsuitableModelError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{_named(path)} is not a varkit model, or is damaged ({error}). Copy it again, or train it anew."
        ) from None


def misfit_reported(method: Method) -> Method:
    """For a method that applies a model. Loading cannot try every entry of its tables against all the others."""

    @wraps(method)
    def guarded(model: Any, /, *arguments: Any, **options: Any) -> Any:
        try:
            return method(model, *arguments, **options)
        except MISFITS as error:
            if isinstance(error, VarkitError) or "format" not in model.manifest:  # it has not come from a file
                raise
            raise InputError(
                f"The {model.manifest['kind']} failed ({type(error).__name__}: {error}). If its file was changed, "
                "it is damaged: copy it again, or train it anew. If not, please report this as a fault in varkit."
            ) from error

    return cast(Method, guarded)


@contextmanager
def _opened(path: Path | bytes) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    with damage_reported(path), zipfile.ZipFile(io.BytesIO(path) if isinstance(path, bytes) else path) as archive:
        sizes = {member.filename: member.file_size for member in archive.infolist()}
        json_bytes = sum(size for name, size in sizes.items() if name.endswith(".json"))
        room = ALWAYS_ALLOWED_BYTES + MAX_GROWTH * (len(path) if isinstance(path, bytes) else path.stat().st_size)
        if sum(sizes.values()) > min(room, MAX_UNPACKED_BYTES) or json_bytes > MAX_JSON_BYTES:
            raise UnsuitableModelError(
                f"{_named(path)} unpacks to more than a model may hold. Train on a smaller corpus."
            )
        manifest = parsed_json(_member(archive, "manifest.json").decode(), dict)
        if manifest["format"] != FORMAT:
            raise ValueError("its manifest is another program's")
        if manifest["format_version"] > FORMAT_VERSION:
            raise UnsuitableModelError(
                f"{_named(path)} has model format {manifest['format_version']}, and this varkit reads up to "
                f"{FORMAT_VERSION}. Upgrade varkit, or train the model again with this version."
            )
        if manifest["format_version"] < OLDEST_FORMAT:
            raise UnsuitableModelError(
                f"{_named(path)} has a model format from before varkit was released. Train it again."
            )
        for name in {"kind", *manifest} & _MANIFEST.keys():
            checked(manifest[name], _MANIFEST[name])
        yield archive, manifest
