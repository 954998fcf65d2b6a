"""The export to a SavedModel of stock TensorFlow ops, in the form that tf.Transform writes."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import tensorflow as tf

from fullpass._export._graph import Graph
from fullpass._export._saved_model.check import check
from fullpass._export._saved_model.edges import warn_of_edges, warn_of_narrowed_inputs
from fullpass._export._saved_model.features import RAW_SCHEMA, SAVED_MODEL, read_features
from fullpass._export._saved_model.lowering import lower
from fullpass._export._saved_model.rules import RULES
from fullpass._export._saved_model.sources import Sources
from fullpass._export._saved_model.tables import Tables
from fullpass._fitted import FittedTransform

__all__ = ["RULES", "write"]


def write(fitted: FittedTransform, folder: Path) -> None:
    """Adds the SavedModel to a saved transform's folder, and checks it against the engine."""
    graph, target = Graph.of(fitted), folder.resolve() / SAVED_MODEL
    sources = Sources(graph, read_features(folder / RAW_SCHEMA))
    tables = Tables(target / "assets")

    def transform_fn(inputs: dict[str, Any]) -> dict[str, Any]:
        return lower(graph, sources, tables, inputs)

    signature = {feature.name: feature.type_spec() for feature in sources.features}
    root = tf.Module()
    root.transform_fn = tf.function(transform_fn, autograph=False).get_concrete_function(signature)
    root.tables = list(tables.by_name.values())
    tf.saved_model.save(root, str(target), signatures={})
    warn_of_edges(graph)
    warn_of_narrowed_inputs(graph)
    check(fitted, graph, sources, tf.saved_model.load(str(target)).transform_fn)
