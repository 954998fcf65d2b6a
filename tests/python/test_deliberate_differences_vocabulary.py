"""Where tf.Transform's vocabularies are wrong or arbitrary, compat's are as documented."""

import pytest

import fullpass as fp
from fullpass.compat import tf, tft


@pytest.fixture
def files(tmp_path):
    """Calls a function on columns, and gives the lines of each vocabulary file that results."""

    def fit(function, **columns):
        def preprocessing_fn(inputs):
            function(*(tf.identity(inputs[name]) for name in columns))
            return {"x": inputs["x"]}

        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        dtypes = {bytes: "bytes", str: "string", int: "int64"}
        schema = {name: dtypes[type(values[0])] for name, values in columns.items()}
        fp.analyze(preprocessing_fn, rows, schema=schema).save(tmp_path / "graph")
        assets = tmp_path / "graph/transform_fn/assets"
        return {path.name: path.read_bytes().splitlines() for path in assets.iterdir()}

    return fit


def named(x, **options):
    return tft.vocabulary(x, vocab_filename="v", **options)


def one_row(function, values, dtype, x):
    rows = [{"x": value} for value in values]
    fitted = fp.analyze(lambda inputs: {"y": function(inputs["x"])}, rows, schema={"x": dtype})
    return fitted.transform_row({"x": x})["y"]


def test_mutual_information_is_exact_and_ties_go_by_falling_bytes(files):
    def scored(x, label):
        named(x, labels=label, min_diff_from_avg=0, store_frequency=True)

    assert files(scored, x=list("aabb"), label=[1, 1, 0, 0]) == {"v": [b"2.0 b", b"2.0 a"]}


def test_coverage_with_labels_covers_by_score(files):
    def covered(x, label):
        options = {"top_k": 1, "coverage_top_k": 1, "key_fn": lambda token: token[:1]}
        named(x, labels=label, min_diff_from_avg=0, **options)

    x = ["a1", "a1", "a1", "b1", "b1", "b2", "b2", "b2", "b2", "a2"]
    assert files(covered, x=x, label=[1, 1, 1, 0, 0, 0, 1, 0, 1, 0]) == {"v": [b"a1", b"b1"]}


def test_a_token_that_is_not_utf8_is_stored_with_its_count(files):
    assert files(lambda x: named(x, store_frequency=True), x=[b"\xff"]) == {"v": [b"1 \xff"]}


def test_applying_a_file_with_counts_is_refused(files):
    with pytest.raises(fp.TraceError, match="without store_frequency"):
        files(lambda x: tft.apply_vocabulary(x, named(x, store_frequency=True)), x=["a"])


@pytest.mark.parametrize(
    ("options", "token"),
    [({"reserved_tokens": ["<pad>"]}, b"<pad>"), ({"coverage_top_k": 1, "key_fn": len}, b"a")],
)
def test_the_placeholder_goes_only_into_an_empty_file(files, options, token):
    pruned = files(lambda x: named(x, top_k=1, frequency_threshold=9, **options), x=["a"])
    assert pruned == {"v": [token]}


def test_the_integer_placeholder_gives_minus_one_the_id_zero():
    def ids(x):
        return tft.compute_and_apply_vocabulary(x, frequency_threshold=9)

    assert one_row(ids, [5], "int64", -1) == 0


def test_the_size_counts_a_reserved_token_once():
    def size(x):
        named(x, reserved_tokens=["a"])
        return tft.experimental.get_vocabulary_size_by_name("v")

    assert one_row(size, ["a", "b"], "string", "a") == 2


def test_approximate_vocabularies_are_exact_and_keep_their_swapped_names(files):
    def both(x):
        tft.experimental.approximate_vocabulary(x, 1)
        tft.experimental.approximate_vocabulary(x, 1, store_frequency=True)

    assert files(both, x=list("aabcdez")) == {
        "approx_vocab_frequency_approximate_vocabulary": [b"a"],
        "approx_vocab_approximate_vocabulary_1": [b"2 a"],
    }


def test_an_approximate_vocabulary_starts_with_its_reserved_tokens(files):
    def reserving(x):
        tft.experimental.approximate_vocabulary(x, 5, vocab_filename="v", reserved_tokens=["<pad>"])

    assert files(reserving, x=["a"]) == {"v": [b"<pad>", b"a"]}


def test_a_vocabulary_of_int32_can_be_applied():
    assert one_row(tft.compute_and_apply_vocabulary, [7, 7, 3], "int32", 3) == 1
