"""The primitives that ONNX cannot express, each with what to do instead."""

from __future__ import annotations

from fullpass._export._onnx.step import NESTED_LISTS, RULES

_BEFOREHAND = "do this before the transform"
_COUNT_BY_ID = "give the tokens ids, and sum their one_hot"

_REASONS = {
    "hash_bucket": "ONNX cannot hash; use a vocabulary with num_oov_buckets=1",
    "external": "ONNX cannot call Python; write it with operators, or " + _BEFOREHAND,
    "string_length": "ONNX cannot measure a string; test its length with regex_full_match",
    "substr": "ONNX cannot cut a string by position; use split, or " + _BEFOREHAND,
    "strip": "ONNX cannot trim a string; " + _BEFOREHAND,
    "base64": "ONNX cannot read a string's bytes; " + _BEFOREHAND,
    "unicode_decode": "ONNX cannot read a string's characters; " + _BEFOREHAND,
    "unicode_encode": "ONNX cannot make a string of characters; " + _BEFOREHAND,
    "ngrams": "ONNX has no n-grams as strings; join slices of the tokens",
    "deduplicate": "ONNX finds distinct values only over a whole batch; " + _COUNT_BY_ID,
    "runs": "ONNX cannot count runs within a row, as tf-idf does; " + _COUNT_BY_ID,
    "sort_ids": "ONNX cannot count runs within a row, as tf-idf does; " + _COUNT_BY_ID,
    "range": "ONNX has no range whose bounds differ by row; mask a constant one",
    "partition": NESTED_LISTS,
    "parse_datetime": "ONNX cannot parse dates; give the transform timestamps, or use from_epoch",
    "format_datetime": "ONNX cannot write dates; join the as_string of each datetime_part",
    "find_features": "ONNX cannot parse a tf.Example; give the transform its columns",
    "parse_feature": "ONNX cannot parse a tf.Example; give the transform its columns",
}

for _primitive, _reason in _REASONS.items():
    RULES.refuse(_primitive, _reason)
