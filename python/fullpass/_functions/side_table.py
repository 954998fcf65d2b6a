"""Looking rows up in a second table, which becomes part of the transform."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from fullpass import _native
from fullpass._column import Column, Operand, column
from fullpass._dataset import open_source
from fullpass._errors import TraceError
from fullpass._sources import SchemaLike, Source, resources
from fullpass._strata import Unseen, policy


def lookup_table(
    key: Operand,
    table: Source,
    on: str | None = None,
    columns: Sequence[str] | None = None,
    *,
    unseen: Unseen = "null",
    schema: SchemaLike = None,
) -> dict[str, Column]:
    """The columns of a side table at the row that has each key, as in a left join.

    The table is read whole while the function is traced, and is saved with the transform. A key
    that it lists twice, or a row with no key, is an error. A null key gives null.

    Args:
        key: Strings or integers, in any shape. An integer equals the string of its digits.
        table: Any data that `analyze` takes; or, without `on`, a dict from each key to a dict.
        on: The table's column of keys.
        columns: The columns to give. By default, all but `on`.
        unseen: What a key that is not listed gives: `"null"`, `"error"` or a value; or a dict with
            one of those for some of the columns.
        schema: The table's types. By default they are inferred.

    Example:
        >>> import fullpass as fp
        >>> cars = {"cab": {"seats": 4, "fuel": "gas"}, "van": {"seats": 7, "fuel": "diesel"}}
        >>> def preprocessing_fn(inputs):
        ...     return fp.lookup_table(inputs["car"], cars)
        >>> fp.analyze(preprocessing_fn, [{"car": "cab"}]).transform_row({"car": "van"})
        {'seats': 7, 'fuel': 'diesel'}
    """
    if isinstance(columns, str):
        raise TraceError(f"columns must be a list of names, not {columns!r}")
    if on is None:
        rows = _rows_of(table)
        keys: Operand = list(table)
        values = _read(rows, schema, columns)
    else:
        values = _read(table, schema, None if columns is None else [on, *columns])
        _require_columns([on], values)
        keys = values[on] if on in (columns or ()) else values.pop(on)
    policies = unseen if isinstance(unseen, Mapping) else dict.fromkeys(values, unseen)
    _require_columns(list(policies), values)
    return {
        name: column("side_table_get", keys, listed, key, policy(policies.get(name, "null")))
        for name, listed in values.items()
    }


def _rows_of(table: Source) -> list[object]:
    if not isinstance(table, Mapping) or not all(isinstance(r, Mapping) for r in table.values()):
        raise TraceError(
            "name the side table's column of keys with `on`, or give a dict from each key to a "
            "dict; for one value to each key, use fp.lookup"
        )
    return list(table.values())


def _read(table: Source, schema: SchemaLike, columns: Sequence[str] | None) -> dict[str, Operand]:
    names = None if columns is None else list(dict.fromkeys(columns))
    return dict(_native.read_constants(*open_source(table, schema), names, resources(None, None)))


def _require_columns(names: Sequence[str], table: Mapping[str, object]) -> None:
    for name in names:
        if name not in table:
            raise TraceError(f"in the side table, {_native.no_such('column', name, list(table))}")
