"""The files that tables are read from: the user's own, and vocabularies that await the fit."""

from __future__ import annotations

import os
from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call, current_trace, is_tracing
from fullpass.compat._registry import export
from fullpass.compat._tensors import Symbolic, dtypes, known
from fullpass.compat._tf.files import local_path


class TokenFile(Symbolic):
    """What TensorFlow holds as the path of a file. Here it is the file's content."""

    refusal = (
        "a vocabulary's file is not written until the fit ends; give it to tft.apply_vocabulary "
        "or tf.lookup.TextFileInitializer, or use tft.experimental.get_vocabulary_size_by_name"
    )

    def __init__(self, name: str, format: str, tokens: Expr, scores: Expr | None = None) -> None:
        super().__init__(dtypes.string)
        self.name = name
        self.format = format
        self.tokens = tokens
        self.scores = scores

    def __fullpass_expr__(self) -> Expr:
        return self.tokens

    def lines(self) -> Expr:
        """Each line or record, as a constant list of strings."""
        tokens = call("as_string", self.tokens, {})
        if self.scores is None:
            return tokens
        digits = {"shortest": True, "precision": 17} if self.scores.dtype == "float64" else {}
        return call("join", [call("as_string", self.scores, digits), tokens], " ")

    def require_format(self, format: str) -> None:
        if format != self.format:
            raise TraceError(f"{self.name} has the file_format {self.format!r}, not {format!r}")

    def write(self) -> str:
        """Has the file written beside the transform, and gives its name there."""
        name = os.path.basename(self.name)
        suffix = ".tfrecord.gz" if self.format == "tfrecord_gzip" else ""
        stem = name.removesuffix(suffix)
        current_trace().pipeline.vocabulary(stem, self.tokens, self.scores, self.format)
        return stem + suffix


class _Assets:
    """The files that a trace uses, and the keys given to files, by file name."""

    def __init__(self) -> None:
        self.files: dict[str, TokenFile] = {}
        self.keys: dict[str, str] = {}

    def publish(self) -> None:
        """A file may be used before or after it is given a key, and is copied once it has both."""
        for key, name in self.keys.items():
            file = self.files.get(name)
            current_trace().pipeline.asset_key(key, name if file is None else file.write())


def token_file(source: Any, format: str) -> TokenFile:
    """A vocabulary, or the file at a path, which must be in this `format`."""
    if isinstance(source, TokenFile):
        source.require_format(format)
        return source
    path = known(source, "a file's path")
    if not isinstance(path, str | bytes | os.PathLike) or not path:
        raise TraceError(f"expected a vocabulary or the path of a file, found {source!r}")
    path = local_path(path)
    return TokenFile(path, format, call("read_vocabulary_file", path, format))


def note_use(file: TokenFile) -> None:
    """Lets `tft.annotate_asset` find a file, which may have been read before the trace began."""
    if is_tracing():
        assets = current_trace().state(_Assets)
        assets.files[os.path.basename(file.name)] = file
        assets.publish()


@export("tft.annotate_asset")
def annotate_asset(asset_key: str, asset_filename: str) -> None:
    assets = current_trace().state(_Assets)
    assets.keys[os.path.basename(asset_key)] = os.path.basename(asset_filename)
    assets.publish()


@export("tf.saved_model.Asset")
class Asset(os.PathLike[str]):
    """The path of a file that TensorFlow would copy into a SavedModel."""

    def __init__(self, path: Any) -> None:
        self.asset_path = os.fsdecode(known(path, "an asset's path"))

    def __fspath__(self) -> str:
        return self.asset_path
