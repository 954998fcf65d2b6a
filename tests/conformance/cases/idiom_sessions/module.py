"""Shopping sessions as SequenceExamples: the last events, time gaps, basket totals and the next item as the label."""

import tensorflow as tf
import tensorflow_transform as tft


def last(events, count=3):
    return events[:, -count:].to_tensor(shape=[None, count])


def preprocessing_fn(inputs):
    items = inputs["item"].merge_dims(1, 2)
    times = inputs["time"].merge_dims(1, 2)
    ids = tft.compute_and_apply_vocabulary(items, vocab_filename="items", num_oov_buckets=1) + 1
    gaps = tf.cast(times[:, 1:] - times[:, :-1], tf.float32)
    baskets = tf.reduce_sum(inputs["prices"], axis=-1)
    return {
        "context": last(ids[:, :-1]),
        "label": tf.squeeze(ids[:, -1:].to_tensor(shape=[None, 1]), 1),
        "gaps": last(tft.apply_buckets(gaps, [[10.0, 60.0, 600.0]]) + 1),
        "baskets": last(tft.scale_to_0_1(baskets)),
        "duration": tf.reduce_sum(gaps, axis=1),
        "events": items.row_lengths(),
        "country": tft.compute_and_apply_vocabulary(
            inputs["country"], default_value=0, reserved_tokens=["??"]
        ),
    }
