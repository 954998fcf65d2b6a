"""Buckets and comparisons of a rounded function, made exact by comparing its argument."""

from __future__ import annotations

from collections.abc import Callable
from itertools import dropwhile

from fullpass._export._chains import Chain
from fullpass._export._graph import Node
from fullpass._export._onnx.rules.float_functions import rounds
from fullpass._export._onnx.step import Step
from fullpass._export._onnx.tensor import Tensor, replacing, where


def chain_before(threshold: Node) -> Chain | None:
    chain = Chain.before(threshold, rounds)
    # A filled null has no argument, so nothing may round it afterwards.
    once_filled = dropwhile(lambda node: node.name != "fill_missing", chain.steps if chain else [])
    return None if any(map(rounds, once_filled)) else chain


def exactly(step: Step, result: Tensor, of_argument: Callable[[Chain, Tensor], Tensor]) -> Tensor:
    """A threshold's `result`, found again from the argument of the chain before it, if any."""
    chain = chain_before(step.node)
    if chain is None:
        return result
    argument, is_nan = step.earlier[chain.argument], step.inputs[0].data.is_nan()
    return where(replacing(argument.nulls, True, is_nan), result, of_argument(chain, argument.data))
