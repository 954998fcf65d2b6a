"""Feature preprocessing, fitted over a dataset and applied identically in training and serving."""

from fullpass._column import (
    Column as Column,
)
from fullpass._errors import (
    DataError as DataError,
    DataWarning as DataWarning,
    Error as Error,
    FileError as FileError,
    SchemaError as SchemaError,
    TraceError as TraceError,
    UsageError as UsageError,
)
from fullpass._functions.math import (
    atan2 as atan2,
    cast as cast,
    clip as clip,
    constant as constant,
    fill_missing as fill_missing,
    is_missing as is_missing,
    maximum as maximum,
    minimum as minimum,
    where as where,
)
from fullpass._functions.unary import (
    abs as abs,
    acos as acos,
    acosh as acosh,
    asin as asin,
    asinh as asinh,
    atan as atan,
    atanh as atanh,
    ceil as ceil,
    cos as cos,
    cosh as cosh,
    erf as erf,
    erfc as erfc,
    exp as exp,
    expm1 as expm1,
    floor as floor,
    is_finite as is_finite,
    is_inf as is_inf,
    is_nan as is_nan,
    lgamma as lgamma,
    log as log,
    log1p as log1p,
    log2 as log2,
    log10 as log10,
    round as round,
    sigmoid as sigmoid,
    sign as sign,
    sin as sin,
    sinh as sinh,
    softplus as softplus,
    sqrt as sqrt,
    tan as tan,
    tanh as tanh,
)
from fullpass._native import VERSION as _VERSION

__version__ = _VERSION
