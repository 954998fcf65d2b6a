"""What one format does with each primitive: a rule that lowers it, or a reason to refuse it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from fullpass._export._graph import Node

Rule = TypeVar("Rule", bound=Callable[..., Any])

#: Fitting replaces these with their results, so no format needs a rule for them.
GONE_ONCE_FITTED = frozenset(
    {
        "distinct_keys",
        "extend_vocabulary",
        "in_training",
        "occurrence",
        "sha1_order",
        "size_of_axis",
        "text_column",
        "vocabulary_mark",
    }
)

#: A transform with these is refused before any format sees it. The second stands in for its rows.
NEED_A_DATASET = frozenset({"group_fold", "refuse"})


class Rules:
    """The table of supported primitives in the docs is generated from these."""

    def __init__(self, format: str) -> None:
        self.format = format
        self.lowerings: dict[str, Callable[..., Any]] = {}
        self.limits: dict[str, str] = {}
        self.refusals: dict[str, str] = {}
        #: What refuses a primitive by its parameters alone, which are known before the fit.
        self.screens: dict[str, Callable[[Node], object]] = {}

    def rule(self, primitive: str, limits: str = "") -> Callable[[Rule], Rule]:
        """Registers a lowering. `limits` says which uses of the primitive it refuses."""

        def register(lowering: Rule) -> Rule:
            self.lowerings[primitive], self.limits[primitive] = lowering, limits
            return lowering

        return register

    def refuse(self, primitive: str, reason: str) -> None:
        """Registers why a primitive cannot be exact in this format, and what to do instead."""
        self.refusals[primitive] = reason

    def screen(self, node: Node) -> None:
        """Refuses a node that is not fitted yet, if no fit could change the answer."""
        if node.name in self.refusals:
            node.refuse(self.refusals[node.name])
        if node.name in self.screens:
            self.screens[node.name](node)

    def find(self, node: Node) -> Callable[..., Any]:
        """The lowering of `node`, or else its refusal."""
        if node.name not in self.lowerings:
            node.refuse(self.refusals.get(node.name, f"{self.format} has no rule for it"))
        return self.lowerings[node.name]
