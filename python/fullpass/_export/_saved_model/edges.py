"""Where TensorFlow's last digit differs from the engine's, and an edge makes that matter."""

from __future__ import annotations

import numpy as np

from fullpass._errors import warn
from fullpass._export._chains import Chain
from fullpass._export._graph import Graph, Node
from fullpass._export._thresholds import thresholds_after

_SAME_IN_FLOAT32 = {"log", "log1p", "sigmoid", "softplus"}


def chain_before(threshold: Node) -> Chain | None:
    return Chain.before(threshold, _rounds)


def _rounds(node: Node) -> bool:
    """Whether the last digit of `node` may differ in TensorFlow."""
    function = node.params.get("function")
    if node.kind != "apply" or not node.type.is_float or function in ("sqrt", "nextafter"):
        return False
    if node.name in ("float_function", "special_function"):
        return node.type.dtype == "float64" or function not in _SAME_IN_FLOAT32
    return function in ("atan2", "logsumexp") or (function == "power" and not is_square(node))


def is_square(node: Node) -> bool:
    return (
        node.params["function"] == "power"
        and node.inputs[1].kind == "constant"
        and node.inputs[1].value == 2
    )


def warn_of_edges(graph: Graph) -> None:
    """Names each function whose last digit can still change a later result by much."""
    places = {
        f"{node.params['function']} at {node.origin}": later.params.get("function", later.name)
        for node, later in thresholds_after(graph, chain_before).items()
        if _rounds(node)
    }
    for place, later in places.items():
        warn(
            f"in TensorFlow the last digit of {place} may differ, which can change the {later} "
            "that follows for a value exactly on an edge; apply that to the function's argument"
        )


def warn_of_narrowed_inputs(graph: Graph) -> None:
    """Names each `float64` input that can change buckets by arriving as a `float32`."""
    bucketed: set[Node] = set()
    for node in reversed(graph.nodes):
        if _has_fine_edges(node) or (node in bucketed and node.type.is_float):
            bucketed.update(node.inputs)
    names = [x.name for x in graph.inputs if x in bucketed and x.type.dtype == "float64"]
    if listed := ", ".join(f"'{name}'" for name in names):
        warn(
            f"a tf.Example rounds {listed} to float32, which can change the bucket of "
            "a value on an edge; declare float32 in the schema, to fit on the values to be served"
        )


def _has_fine_edges(node: Node) -> bool:
    """Whether it is a bucket with an edge that no `float32` equals."""
    if node.kind != "apply" or node.name != "bucket" or not node.inputs[1].type.is_float:
        return False
    edges = node.inputs[1].array()
    with np.errstate(over="ignore"):
        return bool((edges.astype(np.float32) != edges).any())
