"""Abseil's and TensorFlow 1's logging functions, over the standard library's."""

from __future__ import annotations

import logging
from typing import Any

_LEVELS = {
    "fatal": logging.CRITICAL,
    "error": logging.ERROR,
    "warning": logging.WARNING,
    "warn": logging.WARNING,
    "info": logging.INFO,
    "debug": logging.DEBUG,
}


def get_logger(library: str) -> logging.Logger:
    """A logger of our own, so that a module file's verbosity does not become the process's."""
    return logging.getLogger(f"fullpass.compat.{library}")


def leveled_logging(library: str) -> dict[str, Any]:
    """The members of `absl.logging` or `tf.compat.v1.logging`."""
    logger = get_logger(library)

    def log_if(level: int, message: str, condition: object, *arguments: object) -> None:
        if condition:
            logger.log(level, message, *arguments)

    def log_sometimes(level: int, message: str, period: float, *arguments: object) -> None:
        logger.log(level, message, *arguments)

    def vlog(verbosity: int, message: str, *arguments: object) -> None:
        logger.debug(message, *arguments)

    def set_verbosity(level: int | str) -> None:
        logger.setLevel(level.upper() if isinstance(level, str) else level)

    return {
        **{name.upper(): level for name, level in _LEVELS.items()},
        **{name: getattr(logger, logging.getLevelName(n).lower()) for name, n in _LEVELS.items()},
        **dict.fromkeys(("log_every_n", "log_every_n_seconds", "log_first_n"), log_sometimes),
        "exception": logger.exception,
        "get_verbosity": logger.getEffectiveLevel,
        "log": logger.log,
        "log_if": log_if,
        "set_verbosity": set_verbosity,
        "vlog": vlog,
    }
