"""An exported transform, loaded, and called with any of its inputs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import tensorflow as tf

from fullpass import _native
from fullpass._errors import UsageError


class TransformFunction:
    """Gives the outputs that need no other inputs than those given, and computes nothing else."""

    def __init__(self, saved_model: str) -> None:
        with tf.init_scope():
            self.root = tf.saved_model.load(saved_model)
        self._whole = self.root.transform_fn
        graph = self._whole.graph
        (self._specs,), _ = graph.structured_input_signature
        arguments = graph.inputs[: len(graph.inputs) - len(graph.internal_captures)]
        self._inputs = tf.nest.pack_sequence_as(self._specs, arguments, expand_composites=True)
        self._outputs = tf.nest.pack_sequence_as(
            graph.structured_outputs, graph.outputs, expand_composites=True
        )
        self._parts: dict[frozenset[str], Callable[..., dict[str, Any]]] = {}

    def __call__(self, features: Mapping[str, Any]) -> dict[str, Any]:
        names = self._known(features)
        if names not in self._parts:
            specs = {name: self._specs[name] for name in names}
            self._parts[names] = tf.function(self._part, input_signature=[specs], autograph=False)
        return self._parts[names]({name: self._tensor(name, features[name]) for name in names})

    def outputs_of(self, names: Iterable[str]) -> dict[str, Any]:
        """The symbolic outputs that can be computed from these inputs."""
        given = self._known(names)
        missing = [tensor for name, tensor in self._inputs.items() if name not in given]
        blocked = _reach(missing, lambda op: [o for out in op.outputs for o in out.consumers()])
        return {
            name: output
            for name, output in self._outputs.items()
            if blocked.isdisjoint(part.op for part in _components(output))
        }

    def _known(self, names: Iterable[str]) -> frozenset[str]:
        for name in names:
            if name not in self._specs:
                raise UsageError(_native.no_such("raw feature", name, list(self._specs)))
        return frozenset(names)

    def _tensor(self, name: str, value: Any) -> Any:
        spec = self._specs[name]
        if not tf.is_tensor(value):
            value = tf.convert_to_tensor(value, spec.dtype)
        if isinstance(value, tf.Tensor) and isinstance(spec, tf.SparseTensorSpec):
            value = _without_gaps(value)
        if not spec.is_compatible_with(value):
            found = tf.type_spec_from_value(value)
            raise UsageError(f"raw feature '{name}' must be a {spec}, not a {found}")
        return value

    def _part(self, features: dict[str, Any]) -> dict[str, Any]:
        """Copies into the graph that is being traced the ops that lead to the outputs."""
        graph, outputs = self._whole.graph, self.outputs_of(features)
        needed = {op.name for op in _reach(outputs, lambda op: [x.op for x in op.inputs])}
        placeholders = _components({name: self._inputs[name] for name in features})
        feeds = [
            *zip(placeholders, _components(features), strict=True),
            *zip(graph.internal_captures, self._whole.captured_inputs, strict=True),
        ]
        whole = graph.as_graph_def()
        part = tf.compat.v1.GraphDef(library=whole.library, versions=whole.versions)
        for node in whole.node:
            if node.name in needed:
                # Control edges only keep the tables' readers in order, which is of no use.
                node.input[:] = [name for name in node.input if not name.startswith("^")]
                part.node.append(node)
        results = tf.graph_util.import_graph_def(
            part,
            {old.name: tf.identity(new) for old, new in feeds if old.op.name in needed},
            [tensor.name for tensor in _components(outputs)],
        )
        for result, original in zip(results or (), _components(outputs), strict=True):
            result.set_shape(original.shape)
        return dict(tf.nest.pack_sequence_as(outputs, results or [], expand_composites=True))


def _components(structure: Any) -> list[tf.Tensor]:
    return list(tf.nest.flatten(structure, expand_composites=True))


def _reach(tensors: Any, neighbours: Callable[[Any], list[Any]]) -> set[tf.Operation]:
    found, waiting = set(), [tensor.op for tensor in _components(tensors)]
    while waiting:
        if (op := waiting.pop()) not in found:
            found.add(op)
            waiting += neighbours(op)
    return found


def _without_gaps(dense: tf.Tensor) -> tf.SparseTensor:
    """Every value of `dense`, as a `VarLenFeature` would hold them."""
    rows = tf.reshape(dense, [tf.shape(dense)[0], tf.reduce_prod(tf.shape(dense)[1:])])
    indices = tf.where(tf.ones_like(rows, tf.bool))
    return tf.SparseTensor(indices, tf.reshape(rows, [-1]), tf.shape(rows, tf.int64))
