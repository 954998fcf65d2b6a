"""fullpass's reader for training."""

import numpy as np
from reading import OPTIONS, OUT, PATTERN, SCHEMA, measure

import fullpass

# With no promise of one value at most, a feature is a list, as it is to TFXIO in any case.
schema = OUT.with_suffix(".pbtxt")
schema.write_text(SCHEMA.replace("value_count { min: 1 max: 1 }", ""))
measure(
    lambda: fullpass.read(PATTERN, schema=schema).batches(**OPTIONS),
    lambda column: (column.values, np.diff(column.offsets)),
)
