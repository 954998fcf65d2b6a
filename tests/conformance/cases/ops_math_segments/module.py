"""Segment reductions, permutations and order tests within a row, through tf.map_fn."""

import tensorflow as tf


def preprocessing_fn(inputs):
    v, order = inputs["v"], inputs["order"]

    def each(reduce):
        return tf.ensure_shape(tf.map_fn(lambda row: reduce(row, [0, 0, 2, 2]), v), [None, 3])

    def each_unsorted(reduce):
        return tf.map_fn(lambda row: reduce(row, [1, 0, 1, -1], 2), v)

    return {
        "sum": each(tf.math.segment_sum),
        "mean": each(tf.math.segment_mean),
        "min": each(tf.math.segment_min),
        "max": each(tf.math.segment_max),
        "product": each(tf.math.segment_prod),
        "unsorted_min": each_unsorted(tf.math.unsorted_segment_min),
        "unsorted_product": each_unsorted(tf.math.unsorted_segment_prod),
        "unsorted_sqrt_n": each_unsorted(tf.math.unsorted_segment_sqrt_n),
        "inverse": tf.map_fn(tf.math.invert_permutation, order),
        "never_falls": tf.cast(
            tf.map_fn(tf.math.is_non_decreasing, v, fn_output_signature=tf.bool), tf.int64
        ),
        "rises": tf.cast(
            tf.map_fn(tf.math.is_strictly_increasing, v, fn_output_signature=tf.bool), tf.int64
        ),
        "zeros": tf.map_fn(tf.math.zero_fraction, v),
    }
