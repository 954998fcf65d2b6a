"""Each round as a Spark job, with a partition for each task."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pyspark

from fullpass._errors import UsageError
from fullpass.runners._launch import Launcher, failure
from fullpass.runners._tasks import run_task


def launcher_for(arguments: Sequence[str]) -> Launcher:
    """Uses the context that is running, or else starts one with these settings when it must."""
    settings = {}
    for argument in arguments:
        key, sign, value = argument.partition("=")
        if not sign or not key.startswith("spark."):
            raise UsageError(
                f"a --runner-arg for Spark is a setting such as spark.master=yarn, not {argument!r}"
            )
        settings[key] = value
    return launcher_on(functools.cache(lambda: _context(settings)))


def launcher_on(get_context: Callable[[], Any]) -> Launcher:
    """Launches on a `SparkContext`."""

    def launch(plan: str, stage: str, number: int, tasks: int, rounds_left: int) -> None:
        try:
            context = get_context()
            earlier = context.getLocalProperty("spark.job.description")
            context.setJobDescription(f"fullpass: {stage}")
            try:
                each = context.parallelize(range(tasks), tasks)
                each.map(functools.partial(run_task, plan, number)).collect()
            finally:
                context.setJobDescription(earlier)
        except Exception as cause:
            raise failure("Spark", cause) from cause

    return launch


def _context(settings: dict[str, str]) -> Any:
    if settings.get("spark.master", "").startswith("local-cluster"):
        _tell_scala_version()
    conf = pyspark.SparkConf().setAll(list(settings.items()))
    context = pyspark.SparkContext.getOrCreate(conf.setIfMissing("spark.app.name", "fullpass"))
    if "PYSPARK_PYTHON" not in os.environ:
        # On this machine, the Python that has fullpass need not be the first on the path.
        own = sys.executable if context.master.startswith("local") else context.pythonExec
        context.pythonExec = settings.get("spark.pyspark.python", own)
    return context


def _tell_scala_version() -> None:
    """Executors of a local cluster look for it in a source tree, which pip does not install."""
    for jar in Path(pyspark.__file__).parent.glob("jars/spark-core_*.jar"):
        os.environ.setdefault("SPARK_SCALA_VERSION", jar.name.split("_")[1].split("-")[0])
