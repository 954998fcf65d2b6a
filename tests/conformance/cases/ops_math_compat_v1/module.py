"""Version 1 reductions, selections and shapes, whose arguments differ from version 2's."""

import tensorflow.compat.v1 as tf


def preprocessing_fn(inputs):
    v, n = inputs["v"], inputs["n"]
    ids, square = tf.abs(n) % 4, tf.reshape(v, [-1, 2, 2])
    sparse = tf.sparse.from_dense(v)
    outputs = {
        "arg_max": tf.arg_max(v * [1.0, 1.1, 1.2, 1.3] + [0.0, 0.1, 0.2, 0.3], 1),
        "argmin": tf.argmin(v, dimension=1, output_type=tf.int32),
        "all": tf.reduce_all(n > 0, 1, None, None, None, True),
        "any": tf.reduce_any(n > 3, reduction_indices=1),
        "max": tf.reduce_max(v, 1, keep_dims=True),
        "min": tf.reduce_min(square, reduction_indices=[1, 2]),
        "mean": tf.reduce_mean(square, 2, True),
        "prod": tf.reduce_prod(n, axis=-1),
        "logsumexp": tf.reduce_logsumexp(v, reduction_indices=1),
        "count_nonzero": tf.count_nonzero(n, reduction_indices=1, keep_dims=True, dtype=tf.int32),
        "norm": tf.norm(v, 1, 1, keep_dims=True),
        "log_softmax": tf.nn.log_softmax(square, dim=1),
        "in_top_k": tf.nn.in_top_k(v, ids[:, 0], 2),
        "bincount": tf.map_fn(
            lambda row: tf.bincount(row, minlength=4, maxlength=4), tf.to_int32(ids)
        ),
        "gather": tf.gather(v, [3, 0], None, None, 1),
        "gather_nd": tf.gather_nd(square, ids[:, None, :2] % 2, None, 1),
        "boolean_mask": tf.boolean_mask(v, [True, False, False, True], "mask", 1),
        "pad": tf.pad(n, [[0, 0], [1, 2]], "CONSTANT", "padded", 9),
        "transpose": tf.transpose(square, [0, 2, 1], "swapped"),
        "ones_like": tf.ones_like(v, tf.int64, None, False),
        "shape": n * tf.shape(v, "sizes", tf.int64)[1],
        "size": n + tf.size(tf.convert_to_tensor([[1, 2, 3]], tf.int64, "three"), None, tf.int64),
        "cond": tf.cond(tf.constant(2) > 1, fn1=lambda: v + 1, fn2=lambda: v - 1),
        "length": tf.strings.length(tf.as_string(n) + "é", "characters", "UTF8_CHAR"),
        "sparse_max": tf.sparse_reduce_max(sparse, reduction_axes=1),
        "sparse_max_sparse": tf.sparse.to_dense(tf.sparse_reduce_max_sparse(sparse, 1, True)),
        "sparse_sum_sparse": tf.sparse.to_dense(tf.sparse_reduce_sum_sparse(sparse, 1, True)),
    }
    for name, shape in {"bincount": [4], "boolean_mask": [2]}.items():
        outputs[name].set_shape([None, *shape])
    for name in ("sparse_max", "sparse_max_sparse", "sparse_sum_sparse"):
        outputs[name] = tf.reshape(outputs[name], [-1])
    merged = tf.sparse_merge(
        tf.sparse.from_dense(tf.constant([[1, 3, 4, 6]], tf.int64) + 0 * n),
        tf.sparse.from_dense(tf.abs(v) + 1),
        vocab_size=7,
    )
    outputs["merged"] = tf.reshape(tf.sparse.to_dense(merged), [-1, 7])
    return {name: x if x.dtype.is_floating else tf.to_int64(x) for name, x in outputs.items()}
