"""Matrix products."""

from __future__ import annotations

import tensorflow as tf

from fullpass._export._saved_model.column import Column, Tensor
from fullpass._export._saved_model.dtypes import wide
from fullpass._export._saved_model.items import repeat_row
from fullpass._export._saved_model.rules.floats import settled
from fullpass._export._saved_model.rules.reductions import totalled
from fullpass._export._saved_model.step import RULES, UNEQUAL_LENGTHS, Step
from fullpass._export._saved_model.vectors import either, flat, replaced, unless

# Adding in the engine's order takes room for every product, which is too much past this many.
_MOST_PRODUCTS = 4096


@RULES.rule("matmul")
def matmul(step: Step) -> Column:
    a, b = step.inputs
    if a.is_shared and not b.is_shared:
        a = repeat_row(a, b.shape.rows)
    height, width = b.axes[-2].size or 0, b.axes[-1].size or 0
    shape = a.shape.outer(a.shape.rank - 1).then_fixed([width])
    is_plain = b.is_shared and b.shape.rank == 2 and b.nulls is None and a.axes[-1].size == height
    if is_plain and a.values.dtype == tf.float32 and height * width > _MOST_PRODUCTS:
        # The order of a float64 sum hardly ever shows in its float32.
        left, right = tf.reshape(a.values, [-1, height]), tf.reshape(b.values, [height, width])
        product = tf.cast(tf.matmul(wide(left), wide(right)), tf.float32)
        return Column(flat(product), shape, shape.axes[-1].spread(a.lists_with_nulls()))
    values, is_null, reads_null = _in_order(step, a, b)
    return Column(values, shape, either(shape.axes[-1].spread(is_null), reads_null))


def _in_order(step: Step, a: Column, b: Column) -> tuple[Tensor, Tensor, Tensor]:
    """The products, which vectors of `a` give only nulls, and which products read a null of `b`."""
    vectors, lines, stacked = a.axes[-1], b.axes[-2], b.shape.rank - 2
    matrices = a.shape.merged(stacked, a.shape.rank - 1).owners
    if b.is_shared:
        matrices %= b.shape.count(stacked)
    has_no_matrix = None if b.absent is None else tf.gather(b.absent_at(stacked), matrices)
    is_null = either(a.lists_with_nulls(), has_no_matrix)
    differs = unless(tf.not_equal(vectors.lengths, tf.gather(lines.lengths, matrices)), is_null)
    starts = step.guard(tf.gather(lines.starts, matrices), differs, UNEQUAL_LENGTHS)
    # A null vector may be of any length, so it meets a line of zeros that is put at the end.
    met = replaced(vectors.spread(starts) + vectors.positions, vectors.spread(is_null), lines.items)

    def lines_met(vector: Tensor) -> Tensor:
        matrix = tf.reshape(vector, [lines.items, b.axes[-1].size])
        return tf.gather(tf.pad(matrix, [[0, 1], [0, 0]]), met)

    def products(factors: Tensor, weights: Tensor) -> Tensor:
        return settled(flat(vectors.sum(tf.expand_dims(factors, 1) * lines_met(weights))))

    reads_null = None if b.nulls is None else flat(vectors.count(lines_met(b.nulls))) > 0
    return totalled(step, "fail", products, a.values, b.filled(0)), is_null, reads_null
