"""The families of `tf`. Importing one exports its functions."""

from fullpass.compat._tf import (
    arithmetic as arithmetic,
    casts as casts,
    constants as constants,
    encoding as encoding,
    environment as environment,
    feature_specs as feature_specs,
    files as files,
    gathering as gathering,
    joining as joining,
    logic as logic,
    norms as norms,
    ordering as ordering,
    products as products,
    rearranging as rearranging,
    reductions as reductions,
    reshaping as reshaping,
    segments as segments,
    slicing as slicing,
    sparse as sparse,
    unary as unary,
)
