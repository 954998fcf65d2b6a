"""Vocabularies and lookup tables, in both dialects."""

import json
import re

import pytest

import fullpass as fp
from fullpass.compat import tf, tft


def fit(function, values, dtype=None):
    schema = dtype and {"x": dtype}
    rows = [{"x": value} for value in values]
    return fp.analyze(lambda inputs: {"y": function(inputs["x"])}, rows, schema=schema)


def apply(fitted, values):
    return [fitted.transform_row({"x": value})["y"] for value in values]


def asset(fitted, folder, name):
    fitted.save(folder / "graph")
    return (folder / "graph/transform_fn/assets" / name).read_bytes()


@pytest.mark.parametrize("file_format", ["text", "tfrecord_gzip"])
def test_every_token_keeps_its_id_through_save_and_load(tmp_path, file_format):
    tokens = [b"\xff\xfe", b"a\\nb", b"a\nb", b" ", b""]
    options = {"vocab_filename": "v", "file_format": file_format}
    fit(lambda x: fp.compute_and_apply_vocabulary(x, **options), tokens, "bytes?").save(
        tmp_path / "g"
    )
    loaded = fp.load(tmp_path / "g")
    assert loaded.vocabulary("v") == tokens
    assert apply(loaded, [*tokens, b"new", None]) == [0, 1, 2, 3, 4, -1, None]


def test_integers_stay_integers_and_bools_count_as_integers():
    def ids(x):
        return fp.compute_and_apply_vocabulary(x, reserved_tokens=[0], vocab_filename="v")

    assert fit(ids, [7, -3, 7, None]).vocabulary("v") == [0, 7, -3]
    assert apply(fit(ids, [True, True, False]), [False, True]) == [0, 1]


def test_a_vocabulary_may_be_empty():
    def ids(x):
        options = {"frequency_threshold": 2, "reserved_tokens": [], "vocab_filename": "v"}
        return fp.compute_and_apply_vocabulary(x, num_oov_buckets=1, **options)

    fitted = fit(ids, ["a"])
    assert (fitted.vocabulary("v"), apply(fitted, ["a"])) == ([], [0])


def test_key_fn_is_not_needed_after_the_fit(tmp_path):
    def ids(x):
        options = {"top_k": 1, "coverage_top_k": 1, "vocab_filename": "v"}
        return fp.compute_and_apply_vocabulary(x, key_fn=lambda n: n % 2, **options)

    fit(ids, [2, 2, 2, 4, 4, 1, 3]).save(tmp_path / "g")
    assert fp.load(tmp_path / "g").vocabulary("v") == [2, 3]


def test_a_vocabulary_can_be_a_list_or_a_file(tmp_path):
    path = tmp_path / "tokens.txt"
    path.write_bytes("\ufeffa\r\nb\nc".encode())
    for given in (["\ufeffa", "b", "c"], path, str(path)):
        fitted = fit(lambda x, given=given: fp.apply_vocabulary(x, given), ["a"])
        assert apply(fitted, ["a", "\ufeffa", "b", "c"]) == [-1, 0, 1, 2]
    path.unlink()
    assert apply(fitted, ["c"]) == [2]
    with pytest.raises(fp.FileError, match=r"tokens\.txt"):
        fit(lambda x: fp.apply_vocabulary(x, path), ["a"])


def test_lookup_gives_the_default_or_null():
    table = {"S": "small", "L": "large"}
    keys = ["L", "M", None]
    assert apply(fit(lambda x: fp.lookup(x, table, "?"), keys), keys) == ["large", "?", None]
    renamed = fit(lambda x: fp.fill_missing(fp.lookup(x, table), x), keys)
    assert apply(renamed, keys) == ["large", "M", None]


def test_lookup_takes_fitted_keys_and_a_fitted_default():
    def rank(x):
        tokens = fp.vocabulary(x)
        return fp.lookup(x, (tokens, fp.positions(tokens, 0) * 10), default=fp.max(x))

    assert apply(fit(rank, [[5, 6, 5], []]), [[6, 9, 5]]) == [[10, 6, 0]]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: fp.vocabulary(x, top_k=0), "at least 1"),
        (lambda x: fp.vocabulary(x, coverage_top_k=1), "key_fn goes together"),
        (lambda x: fp.vocabulary(x * 0.5), "strings or integers"),
        (lambda x: fp.vocabulary(x, labels=x * 0.5), "labels must be integers"),
        (lambda x: fp.apply_vocabulary(x, [1, 1]), "listed twice"),
        (lambda x: fp.apply_vocabulary(x, [1], num_oov_buckets=-1), "cannot be negative"),
        (lambda x: fp.lookup(x, ([1, 1], ["a", "b"])), "two values"),
        (lambda x: fp.lookup(x, [1, 2]), "must be a dict"),
        (lambda x: tft.experimental.get_vocabulary_size_by_name("later"), "before this line"),
        (lambda x: tf.strings.length(tft.vocabulary(x)), "not written until the fit ends"),
        (lambda x: tft.apply_vocabulary(x, ""), "path of a file"),
        (
            lambda x: tft.apply_vocabulary(x, tft.vocabulary(x, file_format="tfrecord_gzip")),
            "has the file_format 'tfrecord_gzip'",
        ),
    ],
)
def test_refusals(function, message):
    with pytest.raises(fp.Error, match=re.escape(message)):
        fit(function, [1], "int64")


def test_each_dialect_applies_the_others_vocabulary():
    def ids(x):
        theirs = fp.apply_vocabulary(x, tft.vocabulary(x))
        return tft.apply_vocabulary(x, fp.vocabulary(x)) * 10 + theirs

    assert apply(fit(ids, ["a", "b", "b"], "string"), ["a", "b"]) == [11, 0]


def test_the_default_value_may_await_the_fit():
    def ids(x):
        file = tft.vocabulary(x, vocab_filename="v.txt")
        size = tft.experimental.get_vocabulary_size_by_name("v.txt")
        return tft.apply_vocabulary(x, file, default_value=size)

    fitted = fit(ids, ["a", "b", "b"], "string")
    assert apply(fitted, ["b", "new"]) == [0, 2]
    assert fitted.vocabulary("v.txt") == fitted.vocabulary("v_txt") == ["b", "a"]


@pytest.mark.parametrize("weighted", [False, True])
def test_a_table_reads_the_counts_of_a_vocabulary(weighted):
    def counts(x):
        weights = tf.ones_like(x, tf.float32) / 4 if weighted else None
        file = tft.vocabulary(x, store_frequency=True, weights=weights)
        columns = tf.lookup.TextFileInitializer(file, tf.int64, 1, tf.float32, 0, delimiter=" ")
        return tf.lookup.StaticHashTable(columns, -1)[tf.identity(x)]

    expected = [0.5, 0.25, -1] if weighted else [2, 1, -1]
    assert apply(fit(counts, [5, 5, 6], "int64"), [5, 6, 7]) == expected


def test_a_table_exports_its_distinct_entries():
    entries = tf.lookup.KeyValueTensorInitializer(["a", "b", "a"], [1, 2, 1])
    table = tf.compat.v1.lookup.StaticHashTable(entries, 0)
    assert [part.numpy().tolist() for part in table.export()] == [[b"a", b"b"], [1, 2]]
    assert (int(table.size()), int(table.lookup(tf.constant("b")))) == (2, 2)
    with pytest.raises(fp.TraceError, match="expected string"):
        table.lookup(tf.constant(1))
    assert int(tf.lookup.StaticVocabularyTable(None, 1).lookup(tf.constant("a"))) == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\t1\n\n", "line 2 of .*t.tsv is empty"),
        ("a\n", "no column 1"),
        ("a\tb", r"t\.tsv.*int64"),
    ],
)
def test_a_bad_table_file_is_named(tmp_path, text, message):
    (tmp_path / "t.tsv").write_text(text)
    with pytest.raises(fp.TraceError, match=message):
        tf.lookup.TextFileInitializer(tmp_path / "t.tsv", tf.string, 0, tf.int64, 1)


def test_an_annotated_file_is_found_by_its_key(tmp_path):
    path = tmp_path / "mine.txt"
    path.write_text("a\nb\n")

    def ids(x):
        tft.annotate_asset("letters", str(path))
        return tft.apply_vocabulary(x, tf.constant(str(path)))

    assert asset(fit(ids, ["b"], "string"), tmp_path, "mine.txt") == b"a\nb\n"
    asset_map = json.loads((tmp_path / "graph/transformed_metadata/asset_map").read_text())
    assert asset_map["letters"] == "mine.txt"
    assert fp.load(tmp_path / "graph").vocabulary("letters") == ["a", "b"]
