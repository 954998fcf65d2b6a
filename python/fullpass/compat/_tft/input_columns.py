"""Which of its inputs a preprocessing function reads."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from fullpass import _native
from fullpass._errors import UsageError
from fullpass._explanation import Explanation
from fullpass._sources import to_schema
from fullpass._trace import call
from fullpass._tracer import Inputs, PreprocessingFn, Tracer
from fullpass.compat._inputs import present
from fullpass.compat._registry import export
from fullpass.compat._tensors import AnyTensor, TensorShape, as_dtype, dtypes


@export("tft.get_analyze_input_columns")
def get_analyze_input_columns(
    preprocessing_fn: PreprocessingFn, specs: Mapping[str, Any], force_tf_compat_v1: bool = False
) -> list[str]:
    read = set(_explain(preprocessing_fn, specs).analyze_columns)
    return [name for name in specs if name in read]


@export("tft.get_transform_input_columns")
def get_transform_input_columns(
    preprocessing_fn: PreprocessingFn, specs: Mapping[str, Any], force_tf_compat_v1: bool = False
) -> list[str]:
    read = set(_explain(preprocessing_fn, specs).transform_columns)
    return [name for name in specs if name in read]


class _Input(NamedTuple):
    """A spec as one column, however many features a file would store it in."""

    kind: str
    dtype: Any
    sizes: Sequence[int | None]

    def column_type(self) -> str:
        dtype = as_dtype(self.dtype)
        sizes = [None] if self.kind == "sparse" else self.sizes
        dims = ", ".join("*" if size is None else str(size) for size in sizes)
        return ("bytes" if dtype is dtypes.string else dtype.name) + (dims and f"[{dims}]")

    def tensor(self, column: object) -> AnyTensor:
        expr = call("expr", column)
        if self.kind == "sparse" and list(self.sizes) != [None]:
            # No data is read, so any indices do, provided that they come from this column.
            indices = [call("positions", expr, 0)] * len(self.sizes)
            sizes = [None if size in (None, -1) else call("expr", size) for size in self.sizes]
            expr = expr.with_sparse(indices, sizes)
        return present(expr, self.kind)


def _explain(preprocessing_fn: PreprocessingFn, specs: Mapping[str, Any]) -> Explanation:
    inputs = {name: _read_spec(name, spec) for name, spec in specs.items()}

    def on_tensors(columns: Inputs) -> Mapping[str, Any]:
        return preprocessing_fn(Inputs((n, i.tensor(columns[n])) for n, i in inputs.items()))

    schema = to_schema({name: given.column_type() for name, given in inputs.items()})
    return Explanation(*_native.explain(Tracer(on_tensors, tf_style=False), schema))


def _read_spec(name: str, spec: Any) -> _Input:
    # By name, so that TensorFlow's own specs do too.
    match type(spec).__name__:
        case "FixedLenFeature":
            return _Input("dense", spec.dtype, TensorShape(spec.shape).as_list())
        case "VarLenFeature":
            return _Input("sparse", spec.dtype, [None])
        case "SparseFeature":
            sizes = spec.size if isinstance(spec.size, Sequence) else [spec.size]
            return _Input("sparse", spec.dtype, sizes)
        case "RaggedFeature":
            inner = [getattr(partition, "length", None) for partition in spec.partitions]
            return _Input("ragged", spec.dtype, [None, *inner])
        case "TensorSpec" if spec.shape.rank and None not in spec.shape.as_list()[1:]:
            return _Input("dense", spec.dtype, spec.shape.as_list()[1:])
        case "SparseTensorSpec" if spec.shape.rank:
            return _Input("sparse", spec.dtype, spec.shape.as_list()[1:])
        case "RaggedTensorSpec" if spec.shape.rank:
            return _Input("ragged", spec.dtype, spec.shape.as_list()[1:])
    raise UsageError(
        f"{name!r} needs a feature spec, or a type spec with a batch axis and known dense sizes, "
        f"not {spec!r}"
    )
