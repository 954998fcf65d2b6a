"""Where a float's last digit matters.

No two libraries round `exp` alike. That is harmless until a step turns it into another bucket,
and fitted edges are values from the data, so rows that lie exactly on one are common.
"""

from __future__ import annotations

from collections.abc import Callable

from fullpass._export._chains import Chain
from fullpass._export._graph import Graph, Node

_PRIMITIVES = {"argsort", "bucket", "compare", "search_sorted"}
_FUNCTIONS = {
    "arithmetic": {"floor_divide", "modulo", "truncate_divide", "truncate_modulo"},
    "reduce": {"argmax", "argmin"},
    "unary": {"ceil", "floor", "round", "sign"},
}

# However these round, their sign is the engine's. For the first, signs alone decide it.
_SIGN_FROM_SIGNS = {"abs", "divide", "expm1", "log1p", "multiply", "negative", "tanh"}
_SIGN_FROM_VALUES = {"log", "log2", "log10"}


def thresholds_after(
    graph: Graph, chain_before: Callable[[Node], Chain | None]
) -> dict[Node, Node]:
    """For each float that has one, a later node whose result can jump with its last digit.

    Where a chain leads to that node, the export goes around it and only its argument matters.
    """
    of_value: dict[Node, Node] = {}
    of_sign: dict[Node, Node] = {}
    for node in reversed(graph.nodes):
        function = node.params.get("function")
        if node in of_sign and function not in _SIGN_FROM_SIGNS | _SIGN_FROM_VALUES:
            of_value.setdefault(node, of_sign[node])
        # The second input of a broadcast gives only its shape.
        operands = node.inputs[:1] if node.name == "broadcast" else node.inputs
        if chain := chain_before(node):
            needs, threshold, operands = of_value, node, (chain.argument,)
        elif _jumps(node):
            needs, threshold = of_sign if _tests_a_sign(node) else of_value, node
        elif node in of_value:
            needs, threshold = of_value, of_value[node]
        elif node in of_sign:
            needs, threshold = of_sign if function in _SIGN_FROM_SIGNS else of_value, of_sign[node]
        else:
            continue
        for operand in operands:
            if operand.type.is_float:
                needs.setdefault(operand, threshold)
    return of_value


def _tests_a_sign(node: Node) -> bool:
    has_zero = any(x.kind == "constant" and x.value == 0 for x in node.inputs)
    return (node.name == "compare" and has_zero) or node.params.get("function") == "sign"


def _jumps(node: Node) -> bool:
    if node.name == "cast":
        return not node.type.is_float
    return node.name in _PRIMITIVES or node.params.get("function") in _FUNCTIONS.get(node.name, ())
