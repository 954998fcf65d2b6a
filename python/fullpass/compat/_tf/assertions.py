"""`tf.debugging`, and the control dependencies that carry its checks.

A check of data stops the job at the first row that fails it. It guards the tensors that it was
given, and whatever goes through `tf.identity` under a dependency on it. So a check that no output
depends on is not made, and nor is one of a batch's size.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass.compat._registry import export, resolve
from fullpass.compat._tensors import (
    AnyTensor,
    Lead,
    Padded,
    Symbolic,
    as_dtype,
    convert,
    convert_alike,
    known,
)
from fullpass.compat._tf import nest
from fullpass.compat._tf.reductions import EveryRow
from fullpass.compat._tf.reshaping import unchanged

_tf = resolve("tf")


class _Check:
    def __init__(self, condition: Expr, message: str) -> None:
        self.condition = condition
        self.message = message

    def guard(self, x: AnyTensor) -> None:
        """Makes `x` depend on the check, unless it is a constant."""
        if not isinstance(x, Symbolic) and (x.lead is not Lead.NONE or not x.expr.is_constant):
            x.require(self.condition, self.message)


_dependencies: ContextVar[tuple[_Check, ...]] = ContextVar("dependencies", default=())


@export("tf.control_dependencies")
@contextmanager
def control_dependencies(control_inputs: Sequence[Any] | None) -> Iterator[None]:
    checks = () if control_inputs is None else (*_dependencies.get(), *group(*control_inputs))
    token = _dependencies.set(checks)
    try:
        yield
    finally:
        _dependencies.reset(token)


@export("tf.group")
def group(*inputs: Any, name: str | None = None) -> list[_Check]:
    return [check for check in nest.flatten(inputs) if isinstance(check, _Check)]


@export("tf.identity", "tf.stop_gradient", "tf.guarantee_const")
def identity(input: Any, name: str | None = None) -> Any:
    result = unchanged(convert(input))
    for check in _dependencies.get():
        check.guard(result)
    return result


@export("tf.identity_n")
def identity_n(input: Any, name: str | None = None) -> Any:
    return nest.map_structure(identity, list(input))


def _check(
    test: Callable[..., AnyTensor], operands: Sequence[Any], rule: str, message: Any
) -> _Check | None:
    if any(isinstance(x, Symbolic) and not isinstance(x, EveryRow) for x in operands):
        return None
    holds = test(*operands)
    condition = holds.lists if isinstance(holds, Padded) else holds.elements.without_sparse()
    check = _Check(condition, f"{message}: {rule}" if isinstance(message, str) else rule)
    if condition.is_known:
        if not all(nest.flatten(condition.value)):
            raise TraceError(check.message)
        return None
    for operand in operands:
        check.guard(operand)
    return check


@export("tf.Assert", "tf.debugging.Assert")
def assert_true(condition: Any, data: Any, summarize: Any = None, name: Any = None) -> Any:
    texts = [item for item in nest.flatten(data) if isinstance(item, str)]
    holds = condition.holds if isinstance(condition, EveryRow) else convert(condition)
    check = _check(convert, [holds], "an assertion failed", " ".join(texts) or None)
    for item in nest.flatten(data):
        if check is not None and isinstance(item, AnyTensor):
            check.guard(item)
    return check


def _define_comparison(name: str, function: str, symbol: str, *also: str) -> None:
    def check(x: Any, y: Any, message: Any) -> Any:
        return _check(
            resolve(function), convert_alike(x, y), f"x {symbol} y does not hold", message
        )

    @export(f"tf.debugging.assert_{name}", *also)
    def current(
        x: Any, y: Any, message: Any = None, summarize: Any = None, name: Any = None
    ) -> Any:
        return check(x, y, message)

    @export(v1=[f"tf.assert_{name}", f"tf.debugging.assert_{name}"])
    def version_1(
        x: Any,
        y: Any,
        data: Any = None,
        summarize: Any = None,
        message: Any = None,
        name: Any = None,
    ) -> Any:
        return check(x, y, message)


def _define_sign(name: str, function: str, symbol: str) -> None:
    def check(x: Any, message: Any) -> Any:
        rule = f"x {symbol} 0 does not hold"
        return _check(lambda x: resolve(function)(x, 0), [convert(x)], rule, message)

    @export(f"tf.debugging.assert_{name}")
    def current(x: Any, message: Any = None, summarize: Any = None, name: Any = None) -> Any:
        return check(x, message)

    @export(v1=[f"tf.assert_{name}", f"tf.debugging.assert_{name}"])
    def version_1(
        x: Any, data: Any = None, summarize: Any = None, message: Any = None, name: Any = None
    ) -> Any:
        return check(x, message)


_define_comparison("equal", "tf.equal", "==", "tf.assert_equal")
_define_comparison("none_equal", "tf.not_equal", "!=")
_define_comparison("less", "tf.less", "<", "tf.assert_less")
_define_comparison("less_equal", "tf.less_equal", "<=")
_define_comparison("greater", "tf.greater", ">", "tf.assert_greater")
_define_comparison("greater_equal", "tf.greater_equal", ">=")
_define_sign("positive", "tf.greater", ">")
_define_sign("non_negative", "tf.greater_equal", ">=")
_define_sign("negative", "tf.less", "<")
_define_sign("non_positive", "tf.less_equal", "<=")


@export("tf.debugging.assert_near", v1=["tf.assert_near"])
def assert_near(
    x: Any, y: Any, rtol: Any = None, atol: Any = None, message: Any = None, **display: Any
) -> Any:
    x, y = convert_alike(x, y)
    default = 10 * 2.0 ** (-23 if x.dtype.size == 4 else -52)
    rtol, atol = (default if given is None else given for given in (rtol, atol))
    return _check(
        lambda x, y: abs(x - y) <= atol + rtol * abs(y), [x, y], "x is far from y", message
    )


@export("tf.debugging.check_numerics", v1=["tf.check_numerics"])
def check_numerics(tensor: Any, message: str, name: str | None = None) -> Any:
    result = identity(tensor)
    _check(_tf.math.is_finite, [result], "a value is NaN or infinite", message)
    return result


@export("tf.debugging.assert_all_finite", v1=["tf.verify_tensor_all_finite"])
def assert_all_finite(x: Any, message: str, name: str | None = None) -> Any:
    return check_numerics(x, message)


def _expect(holds: bool, expected: str, x: AnyTensor, message: Any) -> None:
    if not holds:
        raise TraceError(f"{f'{message}: ' if message else ''}expected {expected}, found {x!r}")


@export("tf.debugging.assert_rank_in", v1=["tf.assert_rank_in"])
def assert_rank_in(x: Any, ranks: Any, message: Any = None, **display: Any) -> None:
    x, ranks = convert(x), known(ranks, "the rank")
    _expect(x.ndim in ranks, f"rank {' or '.join(map(str, ranks))}", x, message)


@export("tf.assert_rank", "tf.debugging.assert_rank")
def assert_rank(x: Any, rank: Any, message: Any = None, **display: Any) -> None:
    assert_rank_in(x, [rank], message)


@export("tf.debugging.assert_scalar", v1=["tf.assert_scalar"])
def assert_scalar(tensor: Any, message: Any = None, name: str | None = None) -> None:
    assert_rank(tensor, 0, message)


@export("tf.debugging.assert_rank_at_least", v1=["tf.assert_rank_at_least"])
def assert_rank_at_least(x: Any, rank: Any, message: Any = None, **display: Any) -> None:
    x, rank = convert(x), known(rank, "the rank")
    _expect(x.ndim >= rank, f"rank {rank} or more", x, message)


@export("tf.debugging.assert_type", v1=["tf.assert_type"])
def assert_type(tensor: Any, tf_type: Any, message: Any = None, name: Any = None) -> None:
    x, dtype = convert(tensor), as_dtype(tf_type)
    _expect(x.dtype is dtype, dtype.name, x, message)


@export("tf.debugging.assert_integer", v1=["tf.assert_integer"])
def assert_integer(x: Any, message: Any = None, name: str | None = None) -> None:
    x = convert(x)
    _expect(x.dtype.is_integer, "integers", x, message)


@export("tf.debugging.assert_shapes")
def assert_shapes(
    shapes: Any, data: Any = None, summarize: Any = None, message: Any = None, name: Any = None
) -> None:
    """Checks the sizes that are known while tracing."""
    named: dict[object, int] = {}
    for value, expected in shapes.items() if isinstance(shapes, dict) else shapes:
        x, wanted = convert(value), list(expected)
        is_open = wanted[:1] in ([...], ["*"])
        wanted = wanted[is_open:]
        fits = x.ndim >= len(wanted) if is_open else x.ndim == len(wanted)
        for size, entry in zip(x.shape[::-1], wanted[::-1], strict=False):
            if size is not None and entry not in (None, "."):
                fits &= size == (entry if isinstance(entry, int) else named.setdefault(entry, size))
        _expect(fits, f"the shape {expected}", x, message)
