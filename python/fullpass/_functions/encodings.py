"""Functions that replace a key by what the fit found among the rows that have it.

A key is a string, an integer or a bool, or a list of them; `cross` makes one of several columns. A
null key gives null. `unseen` says what a key that had nothing to fit on gives: `"global"`,
`"null"`, `"error"`, or a value, which may be another column.
"""

from __future__ import annotations

from typing import Literal

from fullpass._column import Column, Operand, column
from fullpass._errors import TraceError
from fullpass._strata import Unseen, policy


def count_encode(key: Operand, *, normalize: bool = False, unseen: Unseen = "global") -> Column:
    """How often each key occurred in the fit, which by default is 0 for an unseen one.

    With `normalize`, the result is a `float32` share of all the keys that were not null.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.count_encode(inputs["car"])}
        >>> fitted = fp.analyze(preprocessing_fn, [{"car": "van"}, {"car": "cab"}, {"car": "van"}])
        >>> fitted.transform([{"car": "van"}, {"car": "bus"}, {"car": None}])
        [{'y': 2}, {'y': 0}, {'y': None}]
    """
    return column("count_encode", key, bool(normalize), policy(unseen))


def target_encode(
    key: Operand,
    label: Operand,
    *,
    fold_key: Operand,
    smoothing: float | Literal["auto"] = 10.0,
    folds: int = 5,
    seed: int = 0,
    unseen: Unseen = "global",
) -> Column:
    """The mean label of each key, drawn toward the mean of all rows, as a `float32`.

    A model must not see its own row's label in this. So `fit_transform`, the `--analyze` splits of
    a job, and any analyzer of the result get a value that comes from the other folds alone.
    Everything else gets the value from all rows, and needs neither `label` nor `fold_key`.

    So train on the rows of `fit_transform`: `fitted.transform(data)` has seen their labels. An
    encoding is `(sum of the key's labels + smoothing * overall mean) / (its rows + smoothing)`, and
    out of fold the overall mean too is that of the other folds.

    Args:
        key: What is encoded.
        label: A number or a bool. Nulls, NaN and the infinities are left out. A vector, such as
            the `one_hot` of a class, gives a vector.
        fold_key: A string or integer whose hash is the row's fold, such as the row's id. Rows that
            share one, or have none, share a fold.
        smoothing: Each key counts this many more rows that have the overall mean. `"auto"` is
            scikit-learn's estimate, from the variances within the key and overall.
        folds: How many folds there are.
        seed: Another seed deals the rows into other folds.
        unseen: By default, the overall mean. While training it also covers a key that the other
            folds lack, for which `"error"` gives their mean.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     shop, sold, id = inputs["shop"], inputs["sold"], inputs["id"]
        ...     return {"rate": fp.target_encode(shop, sold, fold_key=id, smoothing=1)}
        >>> sales = [{"id": 1, "shop": "a", "sold": 1}, {"id": 2, "shop": "b", "sold": 0}]
        >>> fp.analyze(preprocessing_fn, sales).transform_row({"shop": "a"})
        {'rate': 0.75}
    """
    weight = smoothing if isinstance(smoothing, str) else {"rows": smoothing}
    options = {"smoothing": weight, "folds": folds, "seed": seed}
    return column("target_encode", key, label, fold_key, policy(unseen), options)


def aggregate_per_key(
    x: Operand,
    key: Operand,
    statistic: Literal["count", "sum", "mean", "min", "max", "var", "std", "median", "quantile"],
    *,
    q: float | None = None,
    elementwise: bool = False,
    unseen: Unseen = "global",
) -> Column:
    """For each key, a statistic of the values of `x` that had that key in the fit.

    The result has the shape of `key`. It includes the row's own value, so for a label use
    `target_encode`.

    The infinities enter only `"count"`, `"sum"`, `"min"` and `"max"`.

    Args:
        x: Numbers, or anything for a count. Nulls and NaN are left out.
        key: One for each row or each value; or a list, for each of which a scalar counts.
        statistic: As the analyzer of that name gives it. `"var"` and `"std"` divide by the count.
        q: For `"quantile"`, which one, from 0 to 1. It is interpolated, as `median` is.
        elementwise: Whether each position of a vector has a result of its own.
        unseen: By default the statistic of the whole column, or 0 for a count or a sum.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"dearest": fp.aggregate_per_key(inputs["price"], inputs["shop"], "max")}
        >>> sales = [{"shop": "a", "price": 3}, {"shop": "b", "price": 8}]
        >>> fp.analyze(preprocessing_fn, sales).transform_row({"shop": "a"})
        {'dearest': 3}
    """
    if (statistic == "quantile") != (q is not None):
        raise TraceError('q goes together with the statistic "quantile"')
    aggregate = statistic if q is None else {"quantile": q}
    return column("aggregate_per_key", x, key, aggregate, bool(elementwise), policy(unseen))
