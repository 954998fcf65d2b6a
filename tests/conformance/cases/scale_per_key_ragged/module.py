"""Ragged values scaled by their row's key and by a key for each value."""

import tensorflow_transform as tft


def preprocessing_fn(inputs):
    x, unit, shop = inputs["x"], inputs["unit"], inputs["shop"]
    return {
        "z_by_row": tft.scale_to_z_score_per_key(x, shop),
        "z_by_value": tft.scale_to_z_score_per_key(x, unit),
        "unit_by_row": tft.scale_to_0_1_per_key(x, shop),
        "range_by_value": tft.scale_by_min_max_per_key(x, unit, -1.0, 1.0),
    }
