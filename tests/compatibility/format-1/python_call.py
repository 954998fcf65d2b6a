"""The Python function that a saved transform calls. Later releases must find it again here."""

import fullpass as fp


def triple(numbers):
    return numbers * 3


def preprocessing_fn(inputs):
    return {"tripled": fp.apply_python(triple, inputs["for_python"], dtype="int64")}
