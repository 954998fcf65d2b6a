"""sparse_tensor_left_align closes the gaps in each row and keeps the order."""

import tensorflow_transform as tft


def preprocessing_fn(inputs):
    slots = inputs["slots"]
    return {
        "aligned": tft.sparse_tensor_left_align(slots),
        "padded": tft.sparse_tensor_to_dense_with_shape(
            tft.sparse_tensor_left_align(slots), [None, 5], "-"
        ),
    }
