"""A wide table: sparse inputs made dense, a ratio under tf.function, one-hot columns split apart, everything scaled."""

import tensorflow as tf
import tensorflow_transform as tft

CHANNELS = ["web", "app", "shop"]
WINDOWS = [1, 7, 30]
LEVELS = {"plan": ["free", "solo", "team"], "zone": ["east", "west"]}


def _dense(column):
    if column.dtype == tf.bool:
        column = tf.cast(column, tf.int64)
    if isinstance(column, tf.sparse.SparseTensor):
        column = tft.sparse_tensor_to_dense_with_shape(
            column, [None, 1], "" if column.dtype == tf.string else 0
        )
    return column


@tf.function
def _ratio(top, bottom):
    return tf.math.divide_no_nan(tf.cast(top, tf.float32), tf.cast(bottom, tf.float32))


def preprocessing_fn(inputs):
    table = {name: _dense(column) for name, column in sorted(inputs.items())}
    table["net_per_order"] = _ratio(table["billed"] - table["refunded"], table["orders"])
    table["complaints"] = tf.cast(table["complaints"] > 0, tf.int64)

    for days in WINDOWS:
        visits = tf.constant(0, dtype=tf.int64)
        for channel in CHANNELS:
            visits = visits + table[f"visits_{channel}_{days}d"]
        for channel in CHANNELS:
            table[f"share_{channel}_{days}d"] = _ratio(table[f"visits_{channel}_{days}d"], visits)

    for name, levels in LEVELS.items():
        with tf.init_scope():
            pairs = tf.lookup.KeyValueTensorInitializer(
                tf.constant(levels), tf.constant(list(range(len(levels))))
            )
            positions = tf.lookup.StaticHashTable(pairs, default_value=-1)
        hot = tf.one_hot(
            positions.lookup(tf.squeeze(table.pop(name), axis=1)), len(levels), dtype=tf.int64
        )
        for level, column in zip(levels, tf.split(hot, num_or_size_splits=len(levels), axis=1)):
            table[f"{name}_{level}"] = column

    return {name: tft.scale_to_0_1(column, name=f"scale_{name}") for name, column in table.items()}
