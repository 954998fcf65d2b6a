"""Where the job runs, given the pipeline's Beam arguments."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import Any

# These work on the executor's own machine, where the local engine is quicker.
_LOCAL = {"direct", "bundlebaseddirect", "switchingdirect", "fnapi", "prism", "interactive"}


def runner_flags(beam_arguments: Sequence[str]) -> dict[str, Any]:
    """The keywords for `fullpass.run`."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--runner", default="DirectRunner")
    runner = parser.parse_known_args(beam_arguments)[0].runner
    # Beam takes a class's path, or its name in any case and with or without "Runner".
    if runner.rpartition(".")[2].lower().removesuffix("runner") in _LOCAL:
        return {}
    return {"runner": "beam", "runner_arg": list(beam_arguments)}
