"""The families of `tft`. Importing one exports its functions."""

from fullpass.compat._tft import (
    sparse as sparse,
)
