"""Lists made dense at the width of the batch's longest."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NoReturn

from fullpass._errors import TraceError
from fullpass._native import Expr
from fullpass._trace import call
from fullpass.compat._tensors.base import Dense, Lead, Partition, Tensor
from fullpass.compat._tensors.sizes import Size, Width


class Padded(Tensor):
    """`lists`, with each ragged axis filled with the scalar `pad` up to its entry in `widths`.

    A `pad` of `None` could not be computed, like the number in an empty string. A list that
    needs it is an error.
    """

    def __init__(
        self, lists: Expr, lead: Lead | Partition, pad: Expr | None, widths: Mapping[int, Width]
    ) -> None:
        self.lists = self._elements = lists
        self.lead = lead
        self.pad = pad
        self.widths = widths

    @staticmethod
    def of(
        lists: Expr, lead: Lead | Partition, pad: Expr | None, widths: Mapping[int, Size]
    ) -> Dense | Padded:
        """`lists` padded to `widths`, which no list may exceed: dense if they are all fixed.

        An optional scalar counts as a list.
        """
        if not lists.dims:
            if isinstance(widths[0], int) and widths[0] == 1 and pad is not None:
                return Dense(call("expand_dims", call("fill_missing", lists, pad), 0), lead)
            lists = call("as_list", lists)
        for axis, width in sorted(widths.items()):
            if not isinstance(width, Width):
                lists = call("resize", lists, axis, width, pad, "fail")
        still_open = {axis: width for axis, width in widths.items() if isinstance(width, Width)}
        return Padded(lists, lead, pad, still_open) if still_open else Dense(lists, lead)

    def with_width(self, axis: int, width: Size, *, truncate: bool = False) -> Dense | Padded:
        """This at another width along `axis` of `lists`. Only a fixed width can `truncate`."""
        lists = self.lists
        if truncate:
            lists = call("resize", lists, axis, width, self.pad, "truncate")
        return Padded.of(lists, self.lead, self.pad, {**self.widths, axis: width})

    def with_lists(self, lists: Expr, *, moved: Mapping[int, int] | None = None) -> Padded:
        """This around other `lists`, in which each ragged axis has `moved` to a new place."""
        widths = {(moved or {}).get(axis, axis): width for axis, width in self.widths.items()}
        return Padded(lists, self.lead, self.pad, widths)

    @property
    def elements(self) -> NoReturn:
        raise TraceError(
            "this tensor is as wide as the longest row of its batch, so the result would depend "
            "on the other rows; give it a fixed width, as to_tensor(shape=[None, n]) and "
            "tft.sparse_tensor_to_dense_with_shape do, or keep it sparse or ragged"
        )

    def require(self, condition: Expr, message: str) -> None:
        super().require(condition, message)
        self.lists = self._elements

    def _width(self, axis: int) -> Size:
        return self.widths[axis]
