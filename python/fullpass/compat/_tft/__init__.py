"""The families of `tft`. Importing one exports its functions."""

from fullpass.compat._tft import (
    numeric as numeric,
    objects as objects,
    sparse as sparse,
    text as text,
    vocabulary as vocabulary,
    vocabulary_ids as vocabulary_ids,
)
