"""What belongs to the dataset at hand and is never saved: groups, its own values, and filters."""

from __future__ import annotations

from fullpass._column import Column, Operand, column
from fullpass._trace import call_many, current_trace


def per_dataset(value: Operand) -> Column:
    """An analyzer's result, found anew in each split or `transform` call and never saved.

    What the analyzer reads stays as it was fitted, such as the scaling of a column that it sums.

    `value` may also be a constant that is computed from such results. The analyzer may read groups.
    It cannot be one from `combine`, whose code is not saved, and it cannot decide the shape of an
    output. A `name` or `vocab_filename` on it also asks for its fitted result, which is saved as
    usual.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"share": inputs["x"] / fp.per_dataset(fp.sum(inputs["x"]))}
        >>> fp.analyze(preprocessing_fn, [{"x": 100}]).transform([{"x": 1}, {"x": 3}])
        [{'share': 0.25}, {'share': 0.75}]
    """
    return column("per_dataset", value)


def filter(condition: Operand) -> None:
    """Drops the rows where `condition` is false or null, from the fit and from every dataset.

    It applies to the whole function, wherever it is called. A row that is served alone, as by
    `transform_row`, is never dropped. A condition on groups drops all the rows of a group.

    - Every analyzer and group sees only the rows that all the filters keep. Nothing else is
      computed from a dropped row, so nothing else can fail on it.
    - The analyzers and groups of a condition itself see the rows that earlier filters keep. After
      `fp.filter(x < 10 * fp.mean(x))`, any other `fp.mean(x)` is the mean without the outliers.
    - A served row need not have the columns that only a filter reads, and `fitted.without("label")`
      leaves out the filters that need the label.
    - The rows that are kept of a pandas frame keep their index labels.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     fp.filter(inputs["fare"] > 0)
        ...     return {"fare": fp.scale_to_0_1(inputs["fare"])}
        >>> fitted, rows = fp.fit_transform(preprocessing_fn, [{"fare": f} for f in (4, -4, 12)])
        >>> rows, fitted.transform_row({"fare": -4})
        ([{'fare': 0.0}, {'fare': 1.0}], {'fare': -1.0})
    """
    current_trace().pipeline.filter(condition)


def group_by(*keys: Operand) -> Groups:
    """The rows that agree in all of `keys`, in each split or `transform` call.

    Outputs that are computed from the groups have one row for each, in order of first appearance.
    A key is one value of any dtype, and a null is a key like any other.

    A column has a value either for each row or for each group, and all the outputs are of one kind;
    to mix the two is an error, and `Groups.broadcast` goes back to the rows. Fitted analyzers may
    come before the grouping and after it. For a statistic of each key that is saved and can be
    served, use `aggregate_per_key`.

    Groups can be grouped again, as in `fp.group_by(invoice.keys[0]).mean(invoice.count())`. A value
    of those can be broadcast to the invoices, but no further.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     shop = fp.group_by(inputs["shop"])
        ...     return {"shop": shop.keys[0], "sales": shop.sum(inputs["x"])}
        >>> rows = [{"shop": "b", "x": 1}, {"shop": "a", "x": 2}, {"shop": "b", "x": 3}]
        >>> fp.fit_transform(preprocessing_fn, rows)[1]
        [{'shop': 'b', 'sales': 4}, {'shop': 'a', 'sales': 2}]
    """
    return Groups(keys)


class Groups:
    """What `group_by` gives.

    `count`, `sum`, `mean`, `min` and `max` skip nulls, and take each position of a vector on its
    own. NaN is a value, so one makes a sum, mean, minimum or maximum NaN.

    NaN is also a key like any other. Only `first` and `collect` take lists of varying length, and
    no method takes a sparse column.

    Attributes:
        keys: The keys of each group, in the order in which they were given.
    """

    def __init__(self, keys: tuple[Operand, ...]) -> None:
        self._of_rows = keys
        self.keys = tuple(Column(key) for key in call_many("group_keys", keys))

    def count(self, x: Operand = None) -> Column:
        """The number of rows, or of those in which `x` is not null.

        Example:
            >>> import fullpass as fp
            >>> def preprocessing_fn(inputs):
            ...     return {"y": fp.group_by(inputs["shop"]).count()}
            >>> rows = [{"shop": "a", "x": 1}, {"shop": "b", "x": 2}, {"shop": "a", "x": 3}]
            >>> fp.fit_transform(preprocessing_fn, rows)[1]
            [{'y': 2}, {'y': 1}]
        """
        return column("group_count", self._of_rows) if x is None else self._call("count", x)

    def sum(self, x: Operand) -> Column:
        """The total, or 0. Integers give an exact `int64`; floats are added in `float64`.

        An integer total past `int64` is an error.

        Example:
            >>> import fullpass as fp
            >>> def preprocessing_fn(inputs):
            ...     return {"y": fp.group_by(inputs["shop"]).sum(inputs["x"])}
            >>> rows = [{"shop": "a", "x": 1}, {"shop": "b", "x": 2}, {"shop": "a", "x": 3}]
            >>> fp.fit_transform(preprocessing_fn, rows)[1]
            [{'y': 4}, {'y': 2}]
        """
        return self._call("sum", x)

    def mean(self, x: Operand) -> Column:
        """The mean, or null. It is `float32` only if `x` is.

        Example:
            >>> import fullpass as fp
            >>> def preprocessing_fn(inputs):
            ...     return {"y": fp.group_by(inputs["shop"]).mean(inputs["x"])}
            >>> rows = [{"shop": "a", "x": 1}, {"shop": "b", "x": 2}, {"shop": "a", "x": 3}]
            >>> fp.fit_transform(preprocessing_fn, rows)[1]
            [{'y': 2.0}, {'y': 2.0}]
        """
        return self._call("mean", x)

    def min(self, x: Operand) -> Column:
        """The smallest value of any dtype, or null.

        Strings compare by their bytes.

        Example:
            >>> import fullpass as fp
            >>> def preprocessing_fn(inputs):
            ...     return {"y": fp.group_by(inputs["shop"]).min(inputs["x"])}
            >>> rows = [{"shop": "a", "x": 1}, {"shop": "b", "x": 2}, {"shop": "a", "x": 3}]
            >>> fp.fit_transform(preprocessing_fn, rows)[1]
            [{'y': 1}, {'y': 2}]
        """
        return self._call("min", x)

    def max(self, x: Operand) -> Column:
        """The largest value of any dtype, or null.

        Example:
            >>> import fullpass as fp
            >>> def preprocessing_fn(inputs):
            ...     return {"y": fp.group_by(inputs["shop"]).max(inputs["x"])}
            >>> rows = [{"shop": "a", "x": 1}, {"shop": "b", "x": 2}, {"shop": "a", "x": 3}]
            >>> fp.fit_transform(preprocessing_fn, rows)[1]
            [{'y': 3}, {'y': 2}]
        """
        return self._call("max", x)

    def first(self, x: Operand) -> Column:
        """The value in the group's first row, even if it is null.

        Example:
            >>> import fullpass as fp
            >>> def preprocessing_fn(inputs):
            ...     return {"y": fp.group_by(inputs["shop"]).first(inputs["x"])}
            >>> rows = [{"shop": "a", "x": 1}, {"shop": "b", "x": 2}, {"shop": "a", "x": 3}]
            >>> fp.fit_transform(preprocessing_fn, rows)[1]
            [{'y': 1}, {'y': 2}]
        """
        return self._call("first", x)

    def collect(self, x: Operand) -> Column:
        """A list of the value in each row, nulls included, in the order of the data.

        One group's list must fit in memory.

        Example:
            >>> import fullpass as fp
            >>> def preprocessing_fn(inputs):
            ...     return {"y": fp.group_by(inputs["shop"]).collect(inputs["x"])}
            >>> rows = [{"shop": "a", "x": 1}, {"shop": "b", "x": 2}, {"shop": "a", "x": 3}]
            >>> fp.fit_transform(preprocessing_fn, rows)[1]
            [{'y': [1, 3]}, {'y': [2]}]
        """
        return self._call("collect", x)

    def broadcast(self, x: Operand) -> Column:
        """For each row, the value that `x` has for the row's group.

        Example:
            >>> import fullpass as fp
            >>> def preprocessing_fn(inputs):
            ...     shop = fp.group_by(inputs["shop"])
            ...     return {"share": inputs["x"] / shop.broadcast(shop.sum(inputs["x"]))}
            >>> rows = [{"shop": "a", "x": 1}, {"shop": "b", "x": 2}, {"shop": "a", "x": 3}]
            >>> fp.fit_transform(preprocessing_fn, rows)[1]
            [{'share': 0.25}, {'share': 1.0}, {'share': 0.75}]
        """
        return self._call("broadcast", x)

    def _call(self, method: str, x: Operand) -> Column:
        return column("of_groups", self._of_rows, method, x)
