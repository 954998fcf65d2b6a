"""The families of `tft`. Importing one exports its functions."""

from fullpass.compat._tft import (
    objects as objects,
    numeric as numeric,
    sparse as sparse,
    vocabulary as vocabulary,
)
