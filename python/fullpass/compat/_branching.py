"""Python's `if`, `and`, `or` and `not` on a tensor inside `tf.function`, as `tf.cond`.

Each of them asks the tensor for its truth. The function is then run again for each answer, and
the results are joined. Unlike a rewrite of its source, this needs no source and sees into every
function that it calls.
"""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from fullpass._errors import TraceError
from fullpass.compat._registry import resolve

if TYPE_CHECKING:
    from fullpass.compat._tensors import AnyTensor

_MOST_TESTS_IN_A_ROW = 64
_MOST_RUNS = 2048


class _Undecided(BaseException):
    """Ends a run at the first test that it has no answer for."""


class _Run:
    """One run of the function, which answers its first tests in a given way."""

    def __init__(self, answers: tuple[bool, ...], is_last: bool) -> None:
        self._answers = iter(answers)
        self._is_last = is_last
        self._answered: dict[str, bool] = {}
        self.undecided: AnyTensor | None = None

    def truth(self, test: AnyTensor) -> bool:
        key = test.expr.key
        if key not in self._answered:
            answer = next(self._answers, None)
            if answer is None and self._is_last:
                raise TraceError(
                    "a loop cannot depend on a tensor, nor can a function branch on tensors in so "
                    "many ways; use tf.where, or put each `if` in a tf.function of its own"
                )
            if answer is None:
                if self.undecided is None:
                    self.undecided = test
                raise _Undecided
            self._answered[key] = answer
        return self._answered[key]


_run: ContextVar[_Run | None] = ContextVar("run", default=None)


def assumed_truth(test: AnyTensor) -> bool | None:
    """The branch that is being explored, or `None` outside `tf.function`."""
    run = _run.get()
    return run.truth(test) if run else None


def explore(function: Callable[[], Any]) -> Any:
    """What `function` returns, whichever way its tests of tensors turn out."""
    runs = 0

    def follow(answers: tuple[bool, ...]) -> Any:
        nonlocal runs
        runs += 1
        run = _Run(answers, is_last=len(answers) >= _MOST_TESTS_IN_A_ROW or runs > _MOST_RUNS)
        token = _run.set(run)
        try:
            result = function()
        except _Undecided:
            result = None
        finally:
            _run.reset(token)
        if run.undecided is None:
            return result
        return resolve("tf.cond")(
            run.undecided, lambda: follow((*answers, True)), lambda: follow((*answers, False))
        )

    return follow(())


def explore_within(function: Callable[[], Any]) -> Any:
    """Calls the body of `tf.map_fn`, whose tests of a row cannot be joined outside it."""
    return explore(function) if _run.get() else function()
