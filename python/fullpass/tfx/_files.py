"""Folders within artifacts, on any file system that TFX knows."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

from tfx.dsl.io import fileio
from tfx.utils import io_utils


@contextmanager
def scratch_folder(artifact: str) -> Iterator[str]:
    """It is within an artifact, so that workers can reach it and its files move by renaming."""
    folder = os.path.join(artifact, "_scratch")
    io_utils.delete_dir(folder)
    try:
        yield folder
    finally:
        io_utils.delete_dir(folder)


def move_contents(source: str, target: str) -> None:
    """Moves file by file, since an object store has no folders and `target` may already exist."""
    for folder, _, files in list(fileio.walk(source)):
        destination = target + folder.removeprefix(source)
        fileio.makedirs(destination)
        for file in files:
            old, new = os.path.join(folder, file), os.path.join(destination, file)
            fileio.rename(old, new, overwrite=True)
