"""A Transform component for TFX pipelines, which fits and applies with fullpass."""

from tfx.components.transform import component as _stock
from tfx.dsl.components.base import executor_spec as _executor_spec

from fullpass.tfx._executor import Executor as _Executor

__all__ = ["Transform"]


class Transform(_stock.Transform):  # type: ignore[misc]
    """Takes the arguments of `tfx.components.Transform`, and has its outputs.

    It runs in the executor's process, unless the pipeline's Beam arguments name a remote runner.
    An argument that it cannot honour gives a warning that names it.
    """

    EXECUTOR_SPEC = _executor_spec.BeamExecutorSpec(_Executor)
