"""Which of TensorFlow's raw features each column of the graph is read from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from fullpass._errors import ExportError
from fullpass._export._graph import Graph, Node
from fullpass._export._saved_model.features import Feature


class Sources:
    """The graph reads columns, while TensorFlow hands over tensors that are made from them."""

    def __init__(self, graph: Graph, features: Sequence[Feature]) -> None:
        self.features, self._graph = features, graph
        self._readers: dict[str, list[Feature]] = {}
        for feature in sorted(features, key=_indirectness):
            for column in feature.columns:
                self._readers.setdefault(column, []).append(feature)

    def of(self, node: Node) -> tuple[Feature, str] | None:
        """The feature that holds the value of `node`, if one does, and the column in it."""
        if node.kind == "input":
            if node.name not in self._readers:
                node.refuse("the raw schema has no tensor for it; declare it as a feature")
            return self._readers[node.name][0], node.name
        if node.kind == "apply" and node.name == "fill_missing":
            # The parser has put in a default already, and each feature may have its own.
            column, fill = node.inputs
            if column.kind == "input" and fill.kind == "constant" and not fill.type.dims:
                for feature in self._readers.get(column.name, ()):
                    if _is_default(fill, feature):
                        return feature, column.name
        return None

    def row_counter(self) -> Feature:
        """The feature that gives the batch's size to outputs that read none.

        They vanish when it is left out, so it is the one that looks least like a label.
        """
        if not self.features:
            raise ExportError("cannot export a transform with no raw feature to count rows by")
        uses = Counter(name for out in self._graph.outputs for name in out.node._expr.columns)
        return max(self.features, key=lambda feature: uses[feature.columns[0]])


def _indirectness(feature: Feature) -> int:
    if feature.kind == "dense":
        return 0 if feature.default is None else 3
    return 1 if len(feature.columns) == 1 else 2


def _is_default(fill: Node, feature: Feature) -> bool:
    if feature.default is None or fill.value is None:
        return False
    filled = fill.array()
    return repr(filled.item()) == repr(np.array(feature.default, filled.dtype).item())
