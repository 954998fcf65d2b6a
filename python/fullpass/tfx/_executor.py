"""One execution of the component: a job, whose output folder is then dealt out to the artifacts."""

from __future__ import annotations

import copy
import warnings
from typing import Any

from absl import logging
from tfx.dsl.components.base.base_beam_executor import BaseBeamExecutor
from tfx.types import artifact_utils
from tfx.utils import io_utils

from fullpass.tfx._examples import Examples
from fullpass.tfx._files import scratch_folder
from fullpass.tfx._job import Job
from fullpass.tfx._runner import runner_flags
from fullpass.tfx._statistics import publish_statistics
from fullpass.tfx._user_code import user_code

Artifacts = dict[str, list[Any]]


class Executor(BaseBeamExecutor):  # type: ignore[misc]
    """Compiled pipelines name this class by its path."""

    def __init__(self, context: Any = None) -> None:
        self._runner = runner_flags(getattr(context, "beam_pipeline_args", None) or [])
        # Given arguments, the base class would package TFX for workers, which have no use for it.
        if context := copy.copy(context):
            context.beam_pipeline_args = None
        super().__init__(context)

    def Do(
        self, input_dict: Artifacts, output_dict: Artifacts, exec_properties: dict[str, Any]
    ) -> None:
        self._log_startup(input_dict, output_dict, exec_properties)
        if exec_properties.get("force_tf_compat_v1"):
            message = "force_tf_compat_v1 is ignored: fullpass writes a TensorFlow 2 SavedModel"
            warnings.warn(message, stacklevel=1)
        schema = io_utils.get_only_uri_in_dir(artifact_utils.get_single_uri(input_dict["schema"]))
        examples = Examples(input_dict["examples"], schema, exec_properties.get("splits_config"))
        graph = artifact_utils.get_single_uri(output_dict["transform_graph"])
        materialize = bool(output_dict.get("transformed_examples"))
        describe = "pre_transform_stats" in output_dict and not exec_properties.get(
            "disable_statistics"
        )

        with user_code(exec_properties) as code, scratch_folder(graph) as scratch:
            job = Job(
                code.tracer,
                examples,
                scratch,
                materialize=materialize,
                cache=_uri(output_dict, "updated_analyzer_cache"),
                cache_from=_uri(input_dict, "analyzer_cache"),
                runner=self._runner,
            )
            report = job.run(graph, stats=describe)
            logging.info("fullpass %s", report)
            if materialize:
                output_dict["transformed_examples"] = examples.publish(
                    report.output, graph, output_dict["transformed_examples"]
                )
            if describe:
                publish_statistics(job, graph, code.stats_options_updater, output_dict)
        for artifact in output_dict.get("updated_analyzer_cache", ()):
            for name, count in (report.cache or {}).items():
                artifact.set_int_custom_property(name, count)


def _uri(artifacts: Artifacts, key: str) -> str | None:
    """A channel that is optional may also be empty, as a resolver's is in the first run."""
    return str(artifact_utils.get_single_uri(artifacts[key])) if artifacts.get(key) else None
