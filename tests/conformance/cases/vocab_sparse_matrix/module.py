"""A vocabulary over a sparse feature with two index columns, and an asset given a second key."""

import tensorflow_transform as tft


def preprocessing_fn(inputs):
    grid = inputs["grid"]
    ids = tft.compute_and_apply_vocabulary(grid, num_oov_buckets=1, vocab_filename="cells")
    tft.annotate_asset(asset_key="board", asset_filename="cells")
    return {
        "ids": ids,
    }
