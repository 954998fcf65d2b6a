"""`tf.lookup`: constant tables."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call, call_many
from fullpass.compat._assets import TokenFile, note_use, token_file
from fullpass.compat._registry import export
from fullpass.compat._tensors import (
    Dense,
    DType,
    Lead,
    as_dtype,
    constant_expr,
    convert,
    dtypes,
    elementwise,
    known,
)


@export("tf.lookup.TextFileIndex")
class TextFileIndex:
    WHOLE_LINE = -2
    LINE_NUMBER = -1


class _Initializer:
    """The entries of a table, as two constant lists."""

    file: TokenFile | None = None

    def __init__(self, keys: Expr, values: Expr) -> None:
        self.keys, self.values = call_many("table_entries", keys, values)
        self.key_dtype, self.value_dtype = as_dtype(keys.dtype), as_dtype(values.dtype)


@export("tf.lookup.KeyValueTensorInitializer")
class KeyValueTensorInitializer(_Initializer):
    def __init__(
        self,
        keys: Any,
        values: Any,
        key_dtype: Any = None,
        value_dtype: Any = None,
        name: str | None = None,
    ) -> None:
        def flat(given: Any, dtype: Any, what: str) -> Expr:
            expr = constant_expr(convert(given, dtype), what)
            return expr if len(expr.dims) == 1 else call("reshape", expr, [-1])

        super().__init__(flat(keys, key_dtype, "the keys"), flat(values, value_dtype, "the values"))


@export("tf.lookup.TextFileInitializer")
class TextFileInitializer(_Initializer):
    def __init__(
        self,
        filename: Any,
        key_dtype: Any,
        key_index: int,
        value_dtype: Any,
        value_index: int,
        vocab_size: int | None = None,
        delimiter: str = "\t",
        name: str | None = None,
        value_index_offset: int = 0,
    ) -> None:
        if min(key_index, value_index) < TextFileIndex.WHOLE_LINE:
            raise TraceError("key_index and value_index must be a column or a TextFileIndex")
        if vocab_size is not None and vocab_size <= 0:
            raise TraceError(f"vocab_size must be at least 1, not {vocab_size}")
        if len(delimiter) != 1 or not delimiter.isascii():
            raise TraceError(f"the delimiter must be one ASCII character, not {delimiter!r}")
        file = self.file = token_file(filename, "text")
        lines = file.lines()

        def read(index: int, dtype: DType) -> Expr:
            field = (ord(delimiter), index) if index >= 0 else None
            options = {"file": file.name, "lines": vocab_size, "field": field}
            return parsed(call("text_column", lines, options), dtype, file.name)

        def number(column: Expr, dtype: DType) -> Expr:
            if dtype is not dtypes.int64:
                raise TraceError(f"a line number is int64, not {dtype.name}")
            numbers = call("positions", column, 0)
            if value_index_offset:
                return call("binary", numbers, "add", value_index_offset, "fail")
            return numbers

        key_dtype, value_dtype = as_dtype(key_dtype), as_dtype(value_dtype)
        numbered = TextFileIndex.LINE_NUMBER
        keys = read(key_index, dtypes.string if key_index == numbered else key_dtype)
        values = (
            number(keys, value_dtype) if value_index == numbered else read(value_index, value_dtype)
        )
        super().__init__(number(keys, key_dtype) if key_index == numbered else keys, values)


def parsed(column: Expr, dtype: DType, file: str) -> Expr:
    """A column of strings from `file`, as `dtype`."""
    try:
        return column if dtype is dtypes.string else call("to_number", column, dtype.name)
    except ValueError as error:
        raise TraceError(f"{file}: {error}") from None


class _Table(ABC):
    _entries: _Initializer
    key_dtype: DType

    #: Version 1 code runs this to fill the table, which here is full from the start.
    initializer = None

    def lookup(self, keys: Any, name: str | None = None) -> Any:
        if self._entries.file is not None:
            note_use(self._entries.file)
        return elementwise(self._get, convert(keys, self.key_dtype))

    def __getitem__(self, keys: Any) -> Any:
        return self.lookup(keys)

    @abstractmethod
    def _get(self, keys: Expr) -> Expr: ...


@export("tf.lookup.StaticHashTable")
class StaticHashTable(_Table):
    def __init__(
        self,
        initializer: _Initializer,
        default_value: Any,
        name: str | None = None,
        experimental_is_anonymous: bool = False,
    ) -> None:
        self._entries = _checked(initializer)
        self.key_dtype, self.value_dtype = initializer.key_dtype, initializer.value_dtype
        self.default_value = convert(default_value, self.value_dtype)
        self.name = name

    def size(self, name: str | None = None) -> Dense:
        return Dense(call("lengths", self._entries.keys, 0), Lead.NONE)

    def export(self, name: str | None = None) -> tuple[Dense, Dense]:
        return Dense(self._entries.keys, Lead.NONE), Dense(self._entries.values, Lead.NONE)

    def _get(self, keys: Expr) -> Expr:
        default = constant_expr(self.default_value, "default_value")
        return call("table_get", self._entries.keys, self._entries.values, keys, default)


@export("tf.lookup.StaticVocabularyTable")
class StaticVocabularyTable(_Table):
    value_dtype = dtypes.int64

    def __init__(
        self,
        initializer: _Initializer | None,
        num_oov_buckets: int,
        lookup_key_dtype: Any = None,
        name: str | None = None,
        experimental_is_anonymous: bool = False,
    ) -> None:
        self._buckets = known(num_oov_buckets, "num_oov_buckets")
        if self._buckets <= 0:
            raise TraceError("num_oov_buckets must be at least 1; for none, use StaticHashTable")
        if initializer is None:
            initializer = KeyValueTensorInitializer([], [], dtypes.string, dtypes.int64)
        self._entries = _checked(initializer)
        if initializer.value_dtype is not dtypes.int64:
            raise TraceError(f"the values must be int64, not {initializer.value_dtype.name}")
        self.key_dtype = as_dtype(lookup_key_dtype or initializer.key_dtype)
        self.name = name

    def size(self, name: str | None = None) -> Any:
        return Dense(call("lengths", self._entries.keys, 0), Lead.NONE) + self._buckets

    def _get(self, keys: Expr) -> Expr:
        entries = self._entries
        return call("table_get_or_hash", entries.keys, entries.values, keys, self._buckets)


def _checked(initializer: object) -> _Initializer:
    if not isinstance(initializer, _Initializer):
        raise TraceError(
            f"a table needs a KeyValueTensorInitializer or TextFileInitializer, not {initializer!r}"
        )
    return initializer
