"""Strings as code points, and back."""

from __future__ import annotations

import codecs
from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._registry import export
from fullpass.compat._tensors import AnyTensor, convert, dtypes, elementwise, row_axis, wrap
from fullpass.compat._tf.string_lists import dense_or_ragged
from fullpass.compat._tf.strings import text_argument

_REPLACEMENT = 0xFFFD

#: From Python's name for an encoding, which settles its many spellings, to the core's.
_ENCODINGS = {
    "utf-8": "utf8",
    "utf-16-be": "utf16_be",
    "utf-16-le": "utf16_le",
    "utf-32-be": "utf32_be",
    "utf-32-le": "utf32_le",
    "iso8859-1": "latin1",
    "ascii": "ascii",
}


def _options(encoding: Any, errors: Any, replacement: int, controls: bool = False) -> object:
    name = text_argument(encoding, "the encoding")
    try:
        core_name = _ENCODINGS[codecs.lookup(name).name]
    except LookupError:
        supported = ", ".join(_ENCODINGS)
        raise TraceError(
            f"the encoding {name!r} is not supported; these are: {supported}"
        ) from None
    if not 0 <= replacement <= 0x10FFFF or 0xD800 <= replacement <= 0xDFFF:
        raise TraceError(f"replacement_char {replacement} is not the code point of a character")
    return {
        "encoding": core_name,
        "errors": text_argument(errors, "errors"),
        "replacement": chr(replacement),
        "replace_controls": controls,
    }


def _along_new_axis(function: str, strings: Any, options: object) -> AnyTensor:
    x = dense_or_ragged(strings)
    return wrap(call(function, x.expr, options), x.lead)


@export("tf.strings.unicode_decode")
def unicode_decode(
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = _REPLACEMENT,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> AnyTensor:
    options = _options(input_encoding, errors, replacement_char, replace_control_characters)
    return _along_new_axis("unicode_decode", input, options)


@export("tf.strings.unicode_decode_with_offsets")
def unicode_decode_with_offsets(
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = _REPLACEMENT,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> tuple[AnyTensor, AnyTensor]:
    options = _options(input_encoding, errors, replacement_char, replace_control_characters)
    points = _along_new_axis("unicode_decode", input, options)
    return points, points.with_elements(_along_new_axis("unicode_offsets", input, options).expr)


@export("tf.strings.unicode_encode")
def unicode_encode(
    input: Any,
    output_encoding: str,
    errors: str = "replace",
    replacement_char: int = _REPLACEMENT,
    name: str | None = None,
) -> AnyTensor:
    x, options = dense_or_ragged(input, None), _options(output_encoding, errors, replacement_char)
    row_axis(x, -1)
    return wrap(call("unicode_encode", x.expr, options), x.lead)


@export("tf.strings.unicode_split")
def unicode_split(
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = _REPLACEMENT,
    name: str | None = None,
) -> AnyTensor:
    return unicode_split_with_offsets(input, input_encoding, errors, replacement_char)[0]


@export("tf.strings.unicode_split_with_offsets")
def unicode_split_with_offsets(
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = _REPLACEMENT,
    name: str | None = None,
) -> tuple[AnyTensor, AnyTensor]:
    points, offsets = unicode_decode_with_offsets(input, input_encoding, errors, replacement_char)
    options = _options(input_encoding, errors, replacement_char)
    characters = call("unicode_encode", call("expand_dims", points.expr, -1), options)
    return points.with_elements(characters), offsets


@export("tf.strings.unicode_transcode")
def unicode_transcode(
    input: Any,
    input_encoding: str,
    output_encoding: str,
    errors: str = "replace",
    replacement_char: int = _REPLACEMENT,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> Any:
    reading = _options(input_encoding, errors, replacement_char, replace_control_characters)
    writing = _options(output_encoding, errors, replacement_char)

    def transcode(x: Expr) -> Expr:
        text = call("unicode_encode", call("unicode_decode", x.without_sparse(), reading), writing)
        return text.with_sparse(*x.sparse) if x.sparse else text

    return elementwise(transcode, convert(input, dtypes.string))


@export("tf.strings.unicode_script")
def unicode_script(input: Any, name: str | None = None) -> Any:
    return elementwise(lambda x: call("unicode_script", x), input)
