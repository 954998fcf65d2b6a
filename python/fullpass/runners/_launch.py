"""The driver's side of a runner: having the tasks of a round run."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Sequence
from typing import TypeAlias

from fullpass._errors import Error, UsageError

#: Takes the plan's folder, what the round is for, its number, its number of tasks, and about how
#: many rounds are left. It returns once they have run.
Launcher: TypeAlias = Callable[[str, str, int, int, int], None]

#: The name of a runner, its launcher, and a folder that its workers can reach.
OnCluster: TypeAlias = tuple[str, Launcher, str]

_LIBRARIES = {"beam": "apache_beam", "spark": "pyspark"}
_LINES_SHOWN = 12


def launcher(runner: str, arguments: Sequence[str]) -> Launcher:
    """What `--runner` and each `--runner-arg` ask for."""
    try:
        importlib.import_module(_LIBRARIES[runner])
    except ImportError as cause:
        raise UsageError(f"{cause}; pip install 'fullpass[{runner}]'") from None
    module = importlib.import_module(f"fullpass.runners.{runner}._rounds")
    found: Launcher = module.launcher_for(arguments)
    return found


def failure(scheduler: str, cause: Exception) -> Error:
    """A scheduler's exception, without the stack of its own machinery."""
    lines = [line for line in str(cause).splitlines() if line.strip() and not line[0].isspace()]
    told = "\n  ".join(list(dict.fromkeys(lines))[:_LINES_SHOWN])
    return Error(f"the {scheduler} job failed: {told or repr(cause)}")
