"""Reading local files and converting text, as a module file does to build its constants."""

from __future__ import annotations

import glob
import os
import re
from typing import IO, Any

from fullpass._errors import TraceError
from fullpass.compat._registry import export

_Path = str | bytes | os.PathLike[str]

#: On Windows, the slash before a drive is no part of the path.
_FILE_URL = re.compile("^file://(/(?=[A-Za-z]:))?" if os.name == "nt" else "^file://")

export("tf.errors.NotFoundError")(FileNotFoundError)
export("tf.compat.bytes_or_text_types")((bytes, str))


@export("tf.compat.as_bytes")
def as_bytes(bytes_or_text: object, encoding: str = "utf-8") -> bytes:
    if isinstance(bytes_or_text, str):
        return bytes_or_text.encode(encoding)
    if isinstance(bytes_or_text, bytes | bytearray):
        return bytes(bytes_or_text)
    raise TypeError(f"expected bytes or text, found {bytes_or_text!r}")


@export("tf.compat.as_text", "tf.compat.as_str")
def as_text(bytes_or_text: object, encoding: str = "utf-8") -> str:
    is_text = isinstance(bytes_or_text, str)
    return str(bytes_or_text) if is_text else as_bytes(bytes_or_text).decode(encoding)


@export("tf.compat.as_str_any")
def as_str_any(value: object, encoding: str = "utf-8") -> str:
    return value.decode(encoding) if isinstance(value, bytes) else str(value)


def local_path(path: _Path) -> str:
    """The path of a file on this machine. A URL is refused."""
    text = _FILE_URL.sub("", os.fsdecode(path))
    if "://" in text:
        raise TraceError(f"{text} is not a local file; copy it to this machine")
    return text


@export("tf.io.gfile.GFile", v1=["tf.gfile.GFile", "tf.gfile.Open", "tf.gfile.FastGFile"])
def open_file(name: _Path, mode: str = "r") -> IO[Any]:
    if "b" in mode:
        return open(local_path(name), mode)
    return open(local_path(name), mode, encoding="utf-8", newline="\n")


@export("tf.io.gfile.exists", v1=["tf.gfile.Exists"])
def exists(path: _Path) -> bool:
    return os.path.exists(local_path(path))


@export("tf.io.gfile.isdir", v1=["tf.gfile.IsDirectory"])
def isdir(path: _Path) -> bool:
    return os.path.isdir(local_path(path))


@export("tf.io.gfile.listdir", v1=["tf.gfile.ListDirectory"])
def listdir(path: _Path) -> list[str]:
    return sorted(os.listdir(local_path(path)))


@export("tf.io.gfile.glob", v1=["tf.gfile.Glob"])
def matching(pattern: _Path | list[_Path]) -> list[str]:
    patterns = pattern if isinstance(pattern, list | tuple) else [pattern]
    return [path for one in patterns for path in sorted(glob.glob(local_path(one)))]


@export("tf.io.gfile.join")
def join(path: _Path, *paths: _Path) -> str:
    return os.path.join(os.fsdecode(path), *map(os.fsdecode, paths))
