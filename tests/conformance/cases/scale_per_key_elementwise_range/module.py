"""A range for each key and position, over vectors with a constant position."""

import tensorflow_transform as tft


def preprocessing_fn(inputs):
    v, key = inputs["v"], inputs["key"]
    return {
        "ranged": tft.scale_by_min_max_per_key(
            v, key, output_min=-2.0, output_max=2.0, elementwise=True
        ),
        "whole": tft.scale_by_min_max_per_key(v, key, output_min=-2.0, output_max=2.0),
    }
