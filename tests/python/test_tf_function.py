"""Python's control flow on tensors inside `tf.function`."""

import pytest

import fullpass as fp
from fullpass.compat import tf, tft

NUMBERS = [-7, -2, 0, 1, 4, 9, 30]


def run(compute):
    rows = [{"n": n} for n in NUMBERS]
    fitted = fp.analyze(lambda inputs: {"y": compute(inputs["n"])}, rows, schema={"n": "int64"})
    return [row["y"] for row in fitted.transform(rows)]


def chain(n):
    if n < 0:
        return -n
    elif n > 8:
        n = n - 8
    return n * 2


def logic(n):
    return n + 1 if (n > 0 and not n > 8) or n == -7 else n


def through_a_helper(n):
    return chain(n) + logic(n)


def in_a_python_loop(n):
    counts = {"passed": n * 0}
    for edge in (0, 3, 10):
        if n > edge:
            counts["passed"] += 1
    return counts["passed"]


@pytest.mark.parametrize("function", [chain, logic, through_a_helper, in_a_python_loop])
def test_each_row_takes_the_branch_that_python_would(function):
    expected = list(map(function, NUMBERS))
    assert run(lambda n: tf.map_fn(tf.function(function), n)) == expected
    assert run(tf.function(lambda n: tf.map_fn(function, n))) == expected


def test_a_method_branches_on_an_analyzers_result():
    class Limit:
        @tf.function(reduce_retracing=True)
        def apply(self, n, largest):
            if largest > 10:
                return tf.minimum(n, 10)
            return n

    assert run(lambda n: Limit().apply(n, tft.max(n))) == [min(n, 10) for n in NUMBERS]


def test_a_loop_on_a_tensor_is_refused():
    @tf.function
    def halve(n):
        while n > 1:
            n //= 2
        return n

    with pytest.raises(fp.TraceError, match="a loop cannot depend on a tensor"):
        run(lambda n: tf.map_fn(halve, n))


def test_a_whole_column_cannot_be_tested():
    with pytest.raises(fp.TraceError, match=r"tf\.where"):
        run(tf.function(chain))


def test_without_tf_function_a_tensor_has_no_truth():
    with pytest.raises(fp.TraceError, match="has no value"):
        run(lambda n: tf.map_fn(chain, n))
