"""Comparing what is on disk."""

from pathlib import Path


def files_of(folder):
    """The bytes of every file below `folder`, by its path there."""
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
