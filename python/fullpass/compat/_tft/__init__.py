"""The families of `tft`. Importing one exports its functions."""

from fullpass.compat._tft import (
    analyzers as analyzers,
    buckets as buckets,
    distributions as distributions,
    input_columns as input_columns,
    objects as objects,
    ptransform as ptransform,
    scalers as scalers,
    sparse as sparse,
    text as text,
    vocabulary as vocabulary,
    vocabulary_ids as vocabulary_ids,
)
