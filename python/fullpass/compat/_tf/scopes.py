"""What arranges a TensorFlow graph without changing any value."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from typing import Any

from fullpass._trace import is_tracing
from fullpass.compat._registry import export
from fullpass.compat._scopes import name_scope, scope_path

export("tf.name_scope")(name_scope)
export("tf.get_current_name_scope")(scope_path)
export("tf.inside_function")(is_tracing)


@export(v1=["tf.name_scope"])
def name_scope_v1(
    name: str | None, default_name: str | None = None, values: Any = None
) -> AbstractContextManager[str]:
    return name_scope(default_name if name is None else name)


@export("tf.init_scope", "tf.device", v1=["tf.colocate_with"])
def placement(*arguments: Any, **keywords: Any) -> AbstractContextManager[None]:
    return nullcontext()


@export("tf.executing_eagerly")
def executing_eagerly() -> bool:
    return not is_tracing()


@export("tf.print", "tf.no_op")
def do_nothing(*arguments: Any, **keywords: Any) -> None:
    """No data passes through Python, so there is nothing to print."""


@export(v1=["tf.Print"])
def print_v1(input_: Any, *arguments: Any, **keywords: Any) -> Any:
    return input_
