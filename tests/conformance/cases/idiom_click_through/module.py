"""A click log: a table of feature specs, a dataclass and partial functions, squared-log buckets and hashed crosses."""

import dataclasses
import functools
import itertools
from collections.abc import Callable

import tensorflow as tf
import tensorflow_transform as tft


@dataclasses.dataclass(frozen=True)
class Feature:
    default: object
    transform: Callable[[tf.Tensor], tf.Tensor]


def squared_log(count: tf.Tensor) -> tf.Tensor:
    logarithm = tf.math.log(tf.cast(tf.maximum(count, 1), tf.float32))
    return tf.where(count > 2, tf.cast(tf.floor(logarithm**2), count.dtype), count)


def densify(x: tf.SparseTensor | tf.Tensor, default) -> tf.Tensor:
    if not isinstance(x, tf.sparse.SparseTensor):
        return x
    return tft.sparse_tensor_to_dense_with_shape(x, [None, 1], tf.constant(default, x.dtype))[:, 0]


FEATURES = {
    "impressions": Feature(-1, squared_log),
    "hour": Feature(0, functools.partial(tf.one_hot, depth=4)),
    "site": Feature("", functools.partial(tft.compute_and_apply_vocabulary, num_oov_buckets=2)),
    "device": Feature("other", functools.partial(tft.hash_strings, hash_buckets=16)),
}


def preprocessing_fn(inputs):
    outputs = {}
    for name, tensor in sorted(inputs.items()):
        if name in FEATURES:
            spec = FEATURES[name]
            outputs[f"{name}_xf"] = spec.transform(densify(tensor, spec.default))
    for left, right in itertools.combinations(["site", "device", "hour"], 2):
        crossed = tf.sparse.cross_hashed([inputs[left], inputs[right]], num_buckets=100)
        outputs[f"{left}_x_{right}"] = densify(crossed, -1)
    outputs["label"] = tf.cast(tf.reshape(inputs["clicked"], [-1, 1]), tf.float32)
    return outputs
