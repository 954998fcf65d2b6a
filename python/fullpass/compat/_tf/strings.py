"""The functions of `tf.strings` that turn each element into one other. They count bytes."""

from __future__ import annotations

from typing import Any

from fullpass._errors import TraceError
from fullpass._functions.text import hash_algorithm
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._registry import export
from fullpass.compat._tensors import as_dtype, constant_expr, convert, dtypes, elementwise, known

_UNITS = {"BYTE": "byte", "UTF8_CHAR": "character"}
_ALPHABETS = {"": "ascii", "utf-8": "unicode"}


def text_argument(value: Any, what: str) -> str:
    """A string, bytes or constant tensor that must be known while tracing."""
    text = known(value, what)
    if isinstance(text, list) and len(text) == 1:
        (text,) = text
    try:
        text = text.decode() if isinstance(text, bytes) else text
    except UnicodeDecodeError:
        raise TraceError(f"{what} must be valid UTF-8, unlike {text!r}") from None
    if not isinstance(text, str):
        raise TraceError(f"{what} must be a string, not {text!r}")
    return text


def optional_count(value: Any, what: str) -> int | None:
    """A count for which TensorFlow takes a negative number to mean that there is none."""
    count = known(value, what)
    return None if count is None or count < 0 else int(count)


def renamed(new: Any, old: Any) -> Any:
    """The value of an argument that version 1 also takes under an older name."""
    if new is not None and old is not None:
        raise TraceError("an argument is given under both its name and its deprecated one")
    return old if new is None else new


def _choice(value: Any, what: str, choices: dict[str, str]) -> str:
    name = text_argument(value, what)
    if name not in choices:
        raise TraceError(f"{what} must be {' or '.join(map(repr, choices))}, not {name!r}")
    return choices[name]


def _each(function: str, strings: Any, *options: object) -> Any:
    return elementwise(lambda x: call(function, x, *options), convert(strings, dtypes.string))


@export("tf.as_string", "tf.strings.as_string", v1=["tf.dtypes.as_string"])
def as_string(
    input: Any,
    precision: int = -1,
    scientific: bool = False,
    shortest: bool = False,
    width: int = -1,
    fill: str = "",
    name: str | None = None,
) -> Any:
    options = {
        "precision": optional_count(precision, "precision"),
        "scientific": scientific,
        "shortest": shortest,
        "width": optional_count(width, "width"),
        "fill": text_argument(fill or "", "fill") or None,
    }
    return elementwise(lambda x: call("as_string", x, options), input)


@export("tf.strings.to_number")
def to_number(input: Any, out_type: Any = dtypes.float32, name: str | None = None) -> Any:
    return _each("to_number", input, as_dtype(out_type).name)


@export(v1=["tf.strings.to_number", "tf.string_to_number"])
def to_number_v1(
    string_tensor: Any = None,
    out_type: Any = dtypes.float32,
    name: str | None = None,
    input: Any = None,
) -> Any:
    return to_number(renamed(input, string_tensor), out_type)


@export("tf.strings.lower")
def lower(input: Any, encoding: str = "", name: str | None = None) -> Any:
    return _each("lower", input, _choice(encoding or "", "encoding", _ALPHABETS))


@export("tf.strings.upper")
def upper(input: Any, encoding: str = "", name: str | None = None) -> Any:
    return _each("upper", input, _choice(encoding or "", "encoding", _ALPHABETS))


@export("tf.strings.strip", v1=["tf.string_strip"])
def strip(input: Any, name: str | None = None) -> Any:
    return _each("strip", input, "ascii")


@export("tf.strings.length")
def length(input: Any, unit: str = "BYTE", name: str | None = None) -> Any:
    lengths = _each("string_length", input, _choice(unit, "unit", _UNITS))
    return elementwise(lambda x: call("cast_with", x, "int32", "wrap"), lengths)


@export(v1=["tf.strings.length"])
def length_v1(input: Any, name: str | None = None, unit: str = "BYTE") -> Any:
    return length(input, unit)


@export("tf.strings.substr")
def substr(input: Any, pos: Any, len: Any, unit: str = "BYTE", name: str | None = None) -> Any:
    options = {"unit": _choice(unit, "unit", _UNITS), "strict": True}

    def cut(x: Expr, start: Expr, count: Expr) -> Expr:
        # TensorFlow takes all the rest for a negative number of bytes, but nothing for characters.
        if options["unit"] == "character":
            count = call("binary", count, "maximum", 0, "fail")
        return call("substr", x, start, count, options)

    return elementwise(cut, convert(input, dtypes.string), pos, len)


@export(v1=["tf.strings.substr", "tf.substr"])
def substr_v1(input: Any, pos: Any, len: Any, name: str | None = None, unit: str = "BYTE") -> Any:
    return substr(input, pos, len, unit)


@export("tf.strings.join", v1=["tf.string_join"])
def join(inputs: Any, separator: str = "", name: str | None = None) -> Any:
    between = text_argument(separator, "the separator")
    parts = [convert(part, dtypes.string) for part in inputs]
    if not parts:
        raise TraceError("there is nothing to join")
    return elementwise(lambda *exprs: call("join", exprs, between), *parts)


@export("tf.strings.regex_full_match")
def regex_full_match(input: Any, pattern: Any, name: str | None = None) -> Any:
    return _each("regex_full_match", input, text_argument(pattern, "the pattern"))


@export("tf.strings.regex_replace", v1=["tf.regex_replace"])
def regex_replace(
    input: Any, pattern: Any, rewrite: Any, replace_global: bool = True, name: str | None = None
) -> Any:
    texts = text_argument(pattern, "the pattern"), text_argument(rewrite, "the rewrite")
    return _each("regex_replace", input, *texts, replace_global)


def _hash(strings: Any, num_buckets: Any, algorithm: object) -> Any:
    return _each("hash_bucket", strings, constant_expr(num_buckets, "num_buckets"), algorithm)


@export("tf.strings.to_hash_bucket_fast", v1=["tf.string_to_hash_bucket_fast"])
def to_hash_bucket_fast(input: Any, num_buckets: Any, name: str | None = None) -> Any:
    return _hash(input, num_buckets, "farmhash")


@export("tf.strings.to_hash_bucket_strong", v1=["tf.string_to_hash_bucket_strong"])
def to_hash_bucket_strong(input: Any, num_buckets: Any, key: Any, name: str | None = None) -> Any:
    return _hash(input, num_buckets, hash_algorithm(known(list(key), "the key")))


@export("tf.strings.to_hash_bucket")
def to_hash_bucket(input: Any, num_buckets: Any, name: str | None = None) -> Any:
    return _hash(input, num_buckets, "murmur")


@export(v1=["tf.strings.to_hash_bucket", "tf.string_to_hash_bucket"])
def to_hash_bucket_v1(
    string_tensor: Any = None, num_buckets: Any = None, name: str | None = None, input: Any = None
) -> Any:
    return to_hash_bucket(renamed(input, string_tensor), num_buckets)


@export("tf.io.encode_base64", v1=["tf.encode_base64"])
def encode_base64(input: Any, pad: bool = False, name: str | None = None) -> Any:
    return _each("encode_base64", input, pad)


@export("tf.io.decode_base64", v1=["tf.decode_base64"])
def decode_base64(input: Any, name: str | None = None) -> Any:
    return _each("decode_base64", input)
