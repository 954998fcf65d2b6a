"""`tf.cond` and its relatives, on a constant or, inside `tf.map_fn`, on a row's value."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from fullpass._errors import TraceError
from fullpass._trace import call
from fullpass.compat._registry import export, resolve
from fullpass.compat._tensors import (
    AnyTensor,
    Lead,
    RaggedTensor,
    SparseTensor,
    convert,
    convert_alike,
    dtypes,
    known,
    wrap,
)
from fullpass.compat._tf import nest
from fullpass.compat._tf.casts import cast

_Branch = Callable[[], Any]

#: A loop that runs longer than this while tracing is taken never to end.
_MOST_ITERATIONS = 100_000


@export("tf.cond")
def cond(pred: Any, true_fn: _Branch, false_fn: _Branch, name: str | None = None) -> Any:
    test = convert(pred)
    if test.lead is not Lead.NONE:
        raise TraceError(
            "the condition must be one value, not a column; tf.where chooses for each row, and "
            "inside tf.map_fn a row's value can be tested"
        )
    test = cast(resolve("tf.reshape")(test, []), dtypes.bool)
    if test.expr.is_known:
        return nest.map_structure(_to_tensor, true_fn() if test else false_fn())
    return nest.map_structure(functools.partial(_either, test), true_fn(), false_fn())


@export(v1=["tf.cond"])
def cond_v1(
    pred: Any,
    true_fn: Any = None,
    false_fn: Any = None,
    strict: bool = False,
    name: str | None = None,
    fn1: Any = None,
    fn2: Any = None,
) -> Any:
    return cond(pred, true_fn or fn1, false_fn or fn2)


def _to_tensor(value: Any) -> AnyTensor | None:
    return None if value is None else convert(value)


def _either(test: AnyTensor, if_true: Any, if_false: Any) -> AnyTensor | None:
    if if_true is if_false:
        return _to_tensor(if_true)
    a, b = convert_alike(if_true, if_false)
    if a.lead != b.lead or (a.lead is not Lead.NONE and not test.expr.is_constant):
        raise TraceError(f"the branches {a!r} and {b!r} do not have the same rows")
    if isinstance(a, SparseTensor) or isinstance(b, SparseTensor):
        if not (
            isinstance(a, SparseTensor)
            and isinstance(b, SparseTensor)
            and a.indices.is_same(b.indices)
        ):
            raise TraceError("sparse branches must have the same indices")
        return a.with_elements(call("choose", test, a.values.elements, b.values.elements))
    taken = call("branch", test, a.expr, b.expr)
    if isinstance(a, RaggedTensor):
        return RaggedTensor.of(taken, a.lead)
    return wrap(taken, a.lead)


@export("tf.case")
def case(
    pred_fn_pairs: Any,
    default: _Branch | None = None,
    exclusive: bool = False,
    strict: bool = False,
    name: str | None = None,
) -> Any:
    pairs = list(pred_fn_pairs.items() if isinstance(pred_fn_pairs, Mapping) else pred_fn_pairs)
    if not pairs:
        raise TraceError("expected at least one branch")
    tests = [resolve("tf.identity")(test) for test, _ in pairs]
    if exclusive or default is None:
        count = sum(cast(test, dtypes.int32) for test in tests)
        holds = convert((count <= (1 if exclusive else len(tests))) & (count >= int(not default)))
        rule = "tf.case found no true condition and no default, or several that are exclusive"
        tests[0] = wrap(call("require", tests[0], holds, rule), tests[0].lead)
    return _first_true(tests, [branch for _, branch in pairs], default or pairs[-1][1])


def _first_true(tests: Sequence[Any], branches: Sequence[_Branch], default: _Branch) -> Any:
    if not tests:
        return default()
    return cond(tests[0], branches[0], lambda: _first_true(tests[1:], branches[1:], default))


@export("tf.switch_case")
def switch_case(
    branch_index: Any, branch_fns: Any, default: _Branch | None = None, name: str | None = None
) -> Any:
    if not isinstance(branch_fns, Mapping):
        branch_fns = dict(enumerate(branch_fns) if all(map(callable, branch_fns)) else branch_fns)
    keys, index = sorted(branch_fns), convert(branch_index)
    branches = [branch_fns[key] for key in keys]
    return _first_true([index == key for key in keys], branches, default or branches[-1])


@export("tf.while_loop")
def while_loop(
    cond: Callable[..., Any],
    body: Callable[..., Any],
    loop_vars: Sequence[Any],
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    maximum_iterations: Any = None,
    name: str | None = None,
) -> Any:
    """Unrolls a loop whose length is known while tracing."""
    state = nest.map_structure(convert, loop_vars)
    limit = known(maximum_iterations, "maximum_iterations")
    for done in range(_MOST_ITERATIONS):
        if done == limit or not known(cond(*state), "the condition"):
            return state
        state = nest.pack_sequence_as(state, [convert(x) for x in nest.flatten(body(*state))])
    raise TraceError(f"the loop has not ended after {_MOST_ITERATIONS} iterations")
