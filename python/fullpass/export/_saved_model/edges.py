"""Where TensorFlow's last digit differs from the engine's, and an edge makes that matter."""

from __future__ import annotations

from fullpass._errors import warn
from fullpass.export._chains import Chain
from fullpass.export._graph import Graph, Node
from fullpass.export._thresholds import thresholds_after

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
