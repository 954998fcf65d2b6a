"""Feature preprocessing, fitted over a dataset and applied identically in training and serving."""

from fullpass import _pickling as _pickling
from fullpass._analyze import analyze as analyze, explain as explain
from fullpass._arrays import RaggedArray as RaggedArray, SparseArray as SparseArray
from fullpass._batches import Batches as Batches
from fullpass._column import (
    Column as Column,
)
from fullpass._dataset import Dataset as Dataset, read as read
from fullpass._errors import (
    DataError as DataError,
    DataWarning as DataWarning,
    Error as Error,
    ExportError as ExportError,
    FileError as FileError,
    SchemaError as SchemaError,
    TraceError as TraceError,
    UsageError as UsageError,
)
from fullpass._explanation import Explanation as Explanation
from fullpass._fit_transform import fit_transform as fit_transform
from fullpass._fitted import FittedTransform as FittedTransform, load as load
from fullpass._functions.analyzers import (
    covariance as covariance,
    max as max,
    mean as mean,
    median as median,
    min as min,
    mode as mode,
    pca as pca,
    quantiles as quantiles,
    size as size,
    sum as sum,
    tukey_h_params as tukey_h_params,
    tukey_location as tukey_location,
    tukey_scale as tukey_scale,
    var as var,
)
from fullpass._functions.buckets import (
    apply_buckets as apply_buckets,
    apply_buckets_with_interpolation as apply_buckets_with_interpolation,
    bucketize as bucketize,
    bucketize_per_key as bucketize_per_key,
)
from fullpass._functions.combine import combine as combine
from fullpass._functions.dataset import (
    Groups as Groups,
    filter as filter,
    group_by as group_by,
    per_dataset as per_dataset,
)
from fullpass._functions.distributions import (
    count_per_key as count_per_key,
    estimated_probability_density as estimated_probability_density,
    histogram as histogram,
)
from fullpass._functions.encodings import (
    aggregate_per_key as aggregate_per_key,
    count_encode as count_encode,
    target_encode as target_encode,
)
from fullpass._functions.impute import impute as impute, missing_indicator as missing_indicator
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
from fullpass._functions.python import apply_python as apply_python
from fullpass._functions.records import (
    decode_records as decode_records,
    parse_example as parse_example,
)
from fullpass._functions.reduce import (
    argmax as argmax,
    argmin as argmin,
    argsort as argsort,
    bincount as bincount,
    count_nonzero as count_nonzero,
    cumprod as cumprod,
    cumsum as cumsum,
    l2_normalize as l2_normalize,
    log_softmax as log_softmax,
    matmul as matmul,
    multi_hot as multi_hot,
    norm as norm,
    reduce_all as reduce_all,
    reduce_any as reduce_any,
    reduce_logsumexp as reduce_logsumexp,
    reduce_max as reduce_max,
    reduce_mean as reduce_mean,
    reduce_min as reduce_min,
    reduce_prod as reduce_prod,
    reduce_std as reduce_std,
    reduce_sum as reduce_sum,
    reduce_variance as reduce_variance,
    searchsorted as searchsorted,
    softmax as softmax,
    sort as sort,
    top_k as top_k,
)
from fullpass._functions.robust import (
    scale_by_power as scale_by_power,
    scale_robust as scale_robust,
    scale_to_quantile as scale_to_quantile,
    winsorize as winsorize,
)
from fullpass._functions.scalers import (
    scale_by_min_max as scale_by_min_max,
    scale_by_min_max_per_key as scale_by_min_max_per_key,
    scale_to_0_1 as scale_to_0_1,
    scale_to_0_1_per_key as scale_to_0_1_per_key,
    scale_to_gaussian as scale_to_gaussian,
    scale_to_z_score as scale_to_z_score,
    scale_to_z_score_per_key as scale_to_z_score_per_key,
)
from fullpass._functions.shape import (
    as_list as as_list,
    boolean_mask as boolean_mask,
    broadcast_to as broadcast_to,
    concat as concat,
    expand_dims as expand_dims,
    flatten as flatten,
    gather as gather,
    lengths as lengths,
    one_hot as one_hot,
    pad as pad,
    pad_or_truncate as pad_or_truncate,
    partition as partition,
    positions as positions,
    range as range,
    repeat as repeat,
    reshape as reshape,
    resize as resize,
    reverse as reverse,
    roll as roll,
    sequence_mask as sequence_mask,
    split_axis as split_axis,
    squeeze as squeeze,
    stack as stack,
    tile as tile,
    transpose as transpose,
    unstack as unstack,
)
from fullpass._functions.side_table import lookup_table as lookup_table
from fullpass._functions.sparse import (
    sparse as sparse,
    to_dense as to_dense,
    to_sparse as to_sparse,
)
from fullpass._functions.text import (
    as_string as as_string,
    decode_base64 as decode_base64,
    encode_base64 as encode_base64,
    hash_strings as hash_strings,
    join as join,
    lower as lower,
    reduce_join as reduce_join,
    regex_full_match as regex_full_match,
    regex_replace as regex_replace,
    split as split,
    string_length as string_length,
    strip as strip,
    substr as substr,
    to_number as to_number,
    unicode_decode as unicode_decode,
    unicode_encode as unicode_encode,
    upper as upper,
)
from fullpass._functions.time import (
    assume_time_zone as assume_time_zone,
    cyclic_encode as cyclic_encode,
    datetime_part as datetime_part,
    format_datetime as format_datetime,
    from_epoch as from_epoch,
    parse_datetime as parse_datetime,
    shift_datetime as shift_datetime,
    time_between as time_between,
    to_epoch as to_epoch,
    truncate_datetime as truncate_datetime,
)
from fullpass._functions.tokens import (
    bag_of_words as bag_of_words,
    cross as cross,
    cross_hashed as cross_hashed,
    deduplicate_tensor_per_row as deduplicate_tensor_per_row,
    document_frequency as document_frequency,
    idf as idf,
    ngrams as ngrams,
    tfidf as tfidf,
    word_count as word_count,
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
from fullpass._functions.vocabulary import (
    apply_vocabulary as apply_vocabulary,
    compute_and_apply_vocabulary as compute_and_apply_vocabulary,
    lookup as lookup,
    vocabulary as vocabulary,
)
from fullpass._native import VERSION as _VERSION
from fullpass._refit import Change as Change, Difference as Difference, diff as diff
from fullpass._run import Report as Report, run as run

__version__ = _VERSION
