"""The `fullpass` command. It is written in Rust, and comes back here only to load a module."""

from __future__ import annotations

import gc
import sys
from typing import NoReturn

from fullpass import _native
from fullpass._errors import UsageError
from fullpass._loading import tracer_for_module
from fullpass._tracer import Tracer


def main() -> NoReturn:
    """Runs the command line, and exits with its status."""
    gc.freeze()  # What is imported by now stays to the end, so collections may pass over it.
    sys.exit(_native.main(sys.argv[1:]))


def load_module(path: str, custom_config: str | None) -> Tracer:
    """Loads a module file, with `--custom-config` as its function's `custom_config`."""
    if custom_config is None:
        return tracer_for_module(path)
    import json

    try:
        config = json.loads(custom_config)
    except ValueError as cause:
        raise UsageError(f"--custom-config is not JSON: {cause}") from None
    return tracer_for_module(path, config)
