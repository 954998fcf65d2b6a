r"""Functions of strings. They count characters, not bytes, and a null stays null.

A `string` always holds valid UTF-8, and `bytes` hold anything. A function that can cut inside a
character gives `bytes`, which `cast` turns back. Letter case and white space are Unicode's. A null
string splits to a missing list, and whatever is joined from a null is null.

Patterns have [RE2's syntax](https://github.com/google/re2/wiki/Syntax), and match in time linear in
the text. `\w`, `\d`, `\s` and `\b` know only ASCII; `\pL` and `\p{Greek}` know Unicode. There is no
look-around and there are no backreferences.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from fullpass._column import Column, Operand, column
from fullpass._errors import TraceError
from fullpass._functions.math import DTypeLike, dtype_name

Unit = Literal["character", "byte"]
UnicodeErrors = Literal["replace", "ignore", "strict"]


def as_string(
    x: Operand,
    precision: int | None = None,
    *,
    scientific: bool = False,
    shortest: bool = False,
    width: int | None = None,
    fill: str | None = None,
) -> Column:
    """Writes numbers as text, as `printf` does: floats with `%f`, or `%e` or `%g` if asked.

    `fill` is one of its flags: `"0"` pads to `width` with zeros, and `"-"` on the right.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.as_string(inputs["x"], precision=1, width=5, fill="0")}
        >>> fp.fit_transform(preprocessing_fn, [{"x": 3.14}])[1]
        [{'y': '003.1'}]
    """
    notation = {"precision": precision, "scientific": scientific, "shortest": shortest}
    return column("as_string", x, {**notation, "width": width, "fill": fill})


def to_number(x: Operand, dtype: DTypeLike = "float64") -> Column:
    """Parses numbers. Text that is not one is an error that names the record.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.to_number(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": "1.5"}, {"x": "2e3"}])[1]
        [{'y': 1.5}, {'y': 2000.0}]
    """
    return column("to_number", x, dtype_name(dtype))


def lower(x: Operand) -> Column:
    """Each string in lower case.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.lower(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": "Éclair"}])[1]
        [{'y': 'éclair'}]
    """
    return column("lower", x, "unicode")


def upper(x: Operand) -> Column:
    """Each string in upper case.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.upper(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": "straße"}])[1]
        [{'y': 'STRASSE'}]
    """
    return column("upper", x, "unicode")


def strip(x: Operand) -> Column:
    """Each string without white space at either end.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.strip(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": "  a b "}])[1]
        [{'y': 'a b'}]
    """
    return column("strip", x, "unicode")


def string_length(x: Operand, unit: Unit = "character") -> Column:
    """The length of each string.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.string_length(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": "naïve"}])[1]
        [{'y': 5}]
    """
    return column("string_length", x, unit)


def substr(x: Operand, start: Operand, length: Operand = None, unit: Unit = "character") -> Column:
    """Up to `length` characters from `start` on, or all of them. A negative start is from the end.

    Both may be columns. Cutting by bytes gives `bytes`.

    A start outside the string is taken as the nearer end.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.substr(inputs["x"], -3, 2)}
        >>> fp.fit_transform(preprocessing_fn, [{"x": "naïve"}])[1]
        [{'y': 'ïv'}]
    """
    return column("substr", x, start, -1 if length is None else length, {"unit": unit})


def join(parts: Sequence[Operand], separator: str = "") -> Column:
    """The strings of several columns one after another. For those of a list, see `reduce_join`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.join([inputs["city"], inputs["country"]], ", ")}
        >>> fp.fit_transform(preprocessing_fn, [{"city": "Oslo", "country": "Norway"}])[1]
        [{'y': 'Oslo, Norway'}]
    """
    return column("join", parts, separator)


def reduce_join(x: Operand, separator: str = "") -> Column:
    """The strings of each innermost list one after another.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.reduce_join(inputs["x"], "-")}
        >>> fp.fit_transform(preprocessing_fn, [{"x": ["a", "b"]}])[1]
        [{'y': 'a-b'}]
    """
    return column("reduce_join", x, separator)


def split(x: Operand, separator: str | None = None, max_splits: int | None = None) -> Column:
    """The tokens of each string, as `str.split` finds them. An empty separator gives characters.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.split(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": "to be  or"}, {"x": None}])[1]
        [{'y': ['to', 'be', 'or']}, {'y': None}]
    """
    special = {None: "whitespace", "": {"every": "character"}}
    delimiter = special.get(separator, {"text": separator})
    limit = None if max_splits is None or max_splits < 0 else max_splits
    return column("split_text", x, {"delimiter": delimiter, "max_splits": limit})


def regex_full_match(x: Operand, pattern: str) -> Column:
    r"""Whether the whole string matches `pattern`. In RE2's syntax, `\w` and `\d` are ASCII.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.regex_full_match(inputs["zip"], "[0-9]{5}")}
        >>> fp.fit_transform(preprocessing_fn, [{"zip": "02134"}, {"zip": "02134-1"}])[1]
        [{'y': True}, {'y': False}]
    """
    return column("regex_full_match", x, pattern)


def regex_replace(x: Operand, pattern: str, rewrite: str, *, replace_global: bool = True) -> Column:
    r"""Replaces every match of `pattern`, in RE2's syntax, or only the first.

    In `rewrite`, `\0` is the match, `\1` to `\9` are its groups and `\\` is a backslash.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.regex_replace(inputs["name"], r"(\w+), (\w+)", r"\2 \1")}
        >>> fp.fit_transform(preprocessing_fn, [{"name": "Lovelace, Ada"}])[1]
        [{'y': 'Ada Lovelace'}]
    """
    return column("regex_replace", x, pattern, rewrite, replace_global)


def unicode_decode(x: Operand, errors: UnicodeErrors = "strict") -> Column:
    """The code points of each string, or of bytes that hold UTF-8.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.unicode_decode(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": "né"}])[1]
        [{'y': [110, 233]}]
    """
    return column("unicode_decode", x, {"errors": errors})


def unicode_encode(x: Operand, errors: UnicodeErrors = "strict") -> Column:
    """The string that each innermost list of code points spells.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.unicode_encode(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": [110, 233]}])[1]
        [{'y': 'né'}]
    """
    return column("unicode_encode", x, {"errors": errors})


def encode_base64(x: Operand, *, pad: bool = False) -> Column:
    """Each string in web-safe base64, which has `-` and `_` in place of `+` and `/`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.encode_base64(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": "hi?"}])[1]
        [{'y': 'aGk_'}]
    """
    return column("encode_base64", x, pad)


def decode_base64(x: Operand) -> Column:
    """The bytes that each string of web-safe base64 stands for.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.decode_base64(inputs["x"])}
        >>> fp.fit_transform(preprocessing_fn, [{"x": "aGk_"}])[1]
        [{'y': b'hi?'}]
    """
    return column("decode_base64", x)


def hash_strings(
    strings: Operand, hash_buckets: Operand, key: Sequence[int] | None = None
) -> Column:
    """A bucket for each string or integer, the same on every machine.

    The hash is FarmHash's Fingerprint64 or, with a `key` of two integers, SipHash-2-4.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.hash_strings(inputs["x"], 100)}
        >>> fp.fit_transform(preprocessing_fn, [{"x": "cab"}, {"x": "van"}])[1]
        [{'y': 15}, {'y': 94}]
    """
    return column("hashed_ids", strings, hash_buckets, hash_algorithm(key))


def hash_algorithm(key: Sequence[int] | None) -> object:
    """The core's name for the hash function that `key` chooses."""
    if key is None:
        return "farmhash"
    words = [hash_key(word) for word in key]
    if len(words) != 2:
        raise TraceError(f"a hash key is two integers, not {len(words)}")
    return {"siphash": words}


def hash_key(key: int) -> int:
    """The low 64 bits of `key`, as the signed integer that the core takes."""
    return (int(key) + 2**63) % 2**64 - 2**63
