"""Slices with negative steps, ellipses, new axes and bounds past the end."""

import tensorflow as tf


def preprocessing_fn(inputs):
    v, g = inputs["v"], inputs["g"]
    return {
        "backwards": v[:, -2::-1],
        "every_other_back": v[:, 3:0:-2],
        "clamped": v[:, -99:2],
        "corner": g[:, -1, -1],
        "block": g[:, :1, 1:],
        "mixed": g[:, tf.newaxis, ..., ::2],
        "trailing": v[..., None],
        "by_tensor": v[:, tf.constant(2)],
        "whole": v[:],
        "strided": tf.strided_slice(v, [0, 3], [0, 0], [1, -1], begin_mask=1, end_mask=1),
        "shrunk": tf.strided_slice(g, [0, 1], [0, 2], end_mask=1, shrink_axis_mask=2),
        "sliced": tf.slice(g, begin=[0, 1, 0], size=[-1, 1, -1]),
    }
