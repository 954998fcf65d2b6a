"""What a module file asks of TensorFlow as it loads: its version, devices and logger."""

from __future__ import annotations

import logging

from fullpass.compat import _logging
from fullpass.compat._registry import export

#: The releases whose values compat gives.
export("tf.__version__", "tf.version.VERSION", v1=["tf.VERSION"])("2.21.0")
export("tft.__version__")("1.21.0")

for _name, _member in _logging.leveled_logging("tensorflow").items():
    if _name not in ("WARNING", "exception", "log_every_n_seconds"):  # Abseil's alone
        export(v1=[f"tf.logging.{_name}"])(_member)


@export("tf.get_logger")
def get_logger() -> logging.Logger:
    return _logging.get_logger("tensorflow")


@export(
    "tf.config.list_physical_devices",
    "tf.config.list_logical_devices",
    "tf.config.experimental.list_physical_devices",
    "tf.config.experimental.list_logical_devices",
)
def list_devices(device_type: str | None = None) -> list[object]:
    return []


@export("tf.test.is_gpu_available", "tf.test.is_built_with_cuda")
def has_gpu(*arguments: object, **keywords: object) -> bool:
    return False
