"""The families of `tf`. Importing one exports its functions."""

from fullpass.compat._tf import (
    arithmetic as arithmetic,
    casts as casts,
    constants as constants,
    logic as logic,
    reshaping as reshaping,
    sparse as sparse,
    unary as unary,
)
