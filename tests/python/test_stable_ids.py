"""A refit keeps the ids of the previous fit."""

import random
from pathlib import Path

import pytest

import fullpass as fp

UNKNOWN = [f"unknown {number}" for number in range(20)]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows(tokens):
    return [{"a": token, "b": token} for token in tokens]


def ids(fitted, tokens, output="a"):
    return [row[output] for row in fitted.transform(rows(tokens))]


def plain(**options):
    return lambda inputs: {"a": fp.compute_and_apply_vocabulary(inputs["a"], **options)}


def module(*lines):
    body = "".join(f"    {line}\n" for line in lines)
    path = Path(f"module_{len(list(Path().glob('module_*')))}.py")
    imports = "import tensorflow as tf\nimport tensorflow_transform as tft\n"
    path.write_text(f"{imports}def preprocessing_fn(inputs):\n{body}")
    return path


@pytest.mark.parametrize("name", [None, "v"])
@pytest.mark.parametrize("buckets", [0, 1, 3])
@pytest.mark.parametrize("spell", [str, int])
def test_ids_hold_over_many_refits(name, buckets, spell):
    function = plain(num_oov_buckets=buckets, vocab_filename=name)
    rng, known = random.Random(buckets), {spell(number): None for number in range(100, 120)}
    for day in range(5):
        tokens = [spell(rng.randrange(3 + 3 * day)) for _ in range(6)]
        fitted = fp.analyze(function, rows(tokens), previous="graph" if day else None)
        fitted.save("graph")
        now = dict(zip([*known, *tokens], ids(fp.load("graph"), [*known, *tokens]), strict=True))
        if day:
            assert {token: now[token] for token in known} == known
        known = now
        seen = {token: id for token, id in known.items() if int(token) < 100}
        oov = {id for token, id in known.items() if token not in seen} - {-1}
        count = len(seen) + buckets
        assert sorted([*seen.values(), *oov]) == list(range(count))
        assert f"max: {count - 1}\n" in Path("graph/transformed_metadata/schema.pbtxt").read_text()
        if name:
            lines = Path("graph/transform_fn/assets/v").read_text().splitlines()
            for token, id in seen.items():
                assert (fitted.vocabulary("v")[id], lines[id]) == (token, str(token))


def test_new_tokens_come_after_the_buckets_best_first():
    function = plain(num_oov_buckets=2, vocab_filename="v", store_frequency=True)
    old = fp.analyze(function, rows("aab"))
    fp.analyze(function, rows("bcddd"), previous=old).save("new")
    assert Path("new/transform_fn/assets/v").read_text().splitlines() == [
        *("0 a", "1 b"),
        *("0 __fullpass_unknown_2", "0 __fullpass_unknown_3"),
        *("3 d", "1 c"),
    ]
    assert not fp.diff(old, fp.analyze(function, rows("aab"), previous=old))


def test_what_is_sized_or_fitted_by_the_ids_follows_them():
    def function(inputs):
        tokens = fp.vocabulary(inputs["a"])
        numbered = fp.apply_vocabulary(inputs["a"], tokens)
        return {
            "a": fp.one_hot(numbered, fp.lengths(tokens)),
            "largest": numbered * 0 + fp.max(numbered),
            "again": fp.compute_and_apply_vocabulary(numbered + inputs["n"]),
        }

    old = fp.analyze(function, [{"a": token, "n": 10} for token in "aab"])
    new = fp.analyze(function, [{"a": "c", "n": 10}], previous=old)
    assert new.transform_row({"a": "b", "n": 10}) == {"a": [0, 1, 0], "largest": 2, "again": 1}
    assert new.transform_row({"a": "c", "n": 10}) == {"a": [0, 0, 1], "largest": 2, "again": 2}


def test_a_default_id_is_never_given_to_a_new_token():
    function = plain(top_k=2, default_value=2)
    old = fp.analyze(function, rows("aab"))
    with pytest.warns(fp.DataWarning, match="has 4 ids, more than top_k allows"):
        new = fp.analyze(function, rows("c"), previous=old)
    assert ids(new, "abc?") == [0, 1, 3, 2]


def test_lookups_with_other_numbers_of_buckets_share_a_vocabulary():
    def function(inputs):
        tokens = fp.vocabulary(inputs["a"])
        return {
            "a": fp.apply_vocabulary(inputs["a"], tokens, num_oov_buckets=1),
            "b": fp.apply_vocabulary(inputs["b"], tokens, num_oov_buckets=4),
            "table": fp.lookup(inputs["b"], (tokens, tokens), default="none"),
        }

    old = fp.analyze(function, rows("aab"))
    new = fp.analyze(function, rows("c"), previous=old)
    assert new.transform(rows([*"ab", *UNKNOWN])) == old.transform(rows([*"ab", *UNKNOWN]))
    assert new.transform(rows("c")) == [{"a": 6, "b": 6, "table": "c"}]


def test_buckets_may_be_added_or_dropped_but_cannot_displace_tokens():
    first = fp.analyze(plain(), rows("a"))
    second = fp.analyze(plain(num_oov_buckets=1), rows("b"), previous=first)
    assert ids(second, "a?b") == [0, 1, 2]
    assert ids(fp.analyze(plain(), rows("c"), previous=second), "a?bc") == [0, -1, 2, 3]
    with pytest.raises(fp.UsageError, match="leave room for 1 OOV buckets, not 2"):
        fp.analyze(plain(num_oov_buckets=2), rows("c"), previous=second)


def test_reserved_tokens_stay_in_front_or_are_refused():
    old = fp.analyze(plain(reserved_tokens=["<pad>"]), rows("a"))
    new = fp.analyze(plain(reserved_tokens=["<pad>"]), rows("b"), previous=old)
    assert ids(new, ["<pad>", "a", "b"]) == [0, 1, 2]
    with pytest.raises(fp.UsageError, match='"<end>" must have the id 1'):
        fp.analyze(plain(reserved_tokens=["<pad>", "<end>"]), rows("b"), previous=old)


def test_a_name_is_matched_before_the_columns():
    def function(column, name):
        return lambda inputs: {
            "a": fp.compute_and_apply_vocabulary(inputs[column], vocab_filename=name)
        }

    old = fp.analyze(function("a", "v"), rows("xxy"))
    for column, name in [("b", "v"), ("a", "renamed"), ("a", None)]:
        assert ids(fp.analyze(function(column, name), rows("y"), previous=old), "xy") == [0, 1]
    with pytest.warns(fp.DataWarning, match="'w' is not in the previous fit"):
        assert ids(fp.analyze(function("b", "w"), rows("y"), previous=old), "xy") == [-1, 0]


def test_an_ambiguous_match_is_refused_until_a_name_settles_it():
    def function(*names):
        return lambda inputs: {
            "a": fp.compute_and_apply_vocabulary(inputs["a"], vocab_filename=names[0]),
            "up": fp.compute_and_apply_vocabulary(fp.upper(inputs["a"]), vocab_filename=names[1]),
        }

    both, one = fp.analyze(function(None, None), rows("xxy")), fp.analyze(plain(), rows("x"))
    for new, old in [(function(None, None), both), (plain(), both), (function(None, None), one)]:
        with pytest.raises(fp.UsageError, match=r"ambiguous.*set vocab_filename.*'a'"):
            fp.analyze(new, rows("y"), previous=old)
    settled = fp.analyze(function("a", "up"), rows("y"), previous=both)
    assert settled.transform(rows("y")) == [{"a": 1, "up": 1}]


def test_a_generated_name_does_not_pass_to_another_column():
    line = "'{0}': tft.compute_and_apply_vocabulary(inputs['{0}'], num_oov_buckets=2)"
    data = [{"a": "x", "b": "y"}]
    old = fp.analyze(module(f"return {{{line.format('a')}, {line.format('b')}}}"), data)
    swapped = module(f"return {{{line.format('b')}, {line.format('a')}}}")
    new = fp.analyze(swapped, [{"a": "y", "b": "x"}], previous=old)
    assert new.transform(rows("xy")) == [{"a": [0], "b": [3]}, {"a": [3], "b": [0]}]


def test_a_tables_own_buckets_stay_where_they_were():
    function = module(
        "file = tft.vocabulary(inputs['a'], vocab_filename='v')",
        "index = tf.lookup.TextFileIndex",
        "lines = tf.lookup.TextFileInitializer(",
        "    file, tf.string, index.WHOLE_LINE, tf.int64, index.LINE_NUMBER)",
        "return {'a': tf.lookup.StaticVocabularyTable(lines, 3).lookup(inputs['a'])}",
    )
    old = fp.analyze(function, rows("xxy"))
    new = fp.analyze(function, rows("z"), previous=old)
    assert ids(new, [*"xyz", *UNKNOWN]) == [[0], [1], [5], *ids(old, UNKNOWN)]


def test_buckets_after_a_derived_list_are_refused():
    def function(inputs):
        tokens = fp.concat([["<pad>"], fp.vocabulary(inputs["a"])], axis=0)
        return {"a": fp.apply_vocabulary(inputs["a"], tokens, num_oov_buckets=1)}

    with pytest.raises(fp.UsageError, match="follow a list that is made from it"):
        fp.analyze(function, rows("b"), previous=fp.analyze(function, rows("a")))


def test_a_job_takes_the_output_that_it_replaces():
    fp.run(plain(), analyze=rows("aab"), output="out")
    report = fp.run(plain(), analyze=rows("cb"), output="out", previous="out", overwrite=True)
    assert ids(report.transform, "abc") == [0, 1, 2]


def test_a_folder_that_is_no_fit_is_refused():
    with pytest.raises(fp.FileError, match="nowhere: not an earlier fit"):
        fp.analyze(plain(), rows("a"), previous="nowhere")
    Path("model/transform_fn").mkdir(parents=True)
    for content, problem in [(b"\xff", "not a valid SavedModel"), (b"\x12\0", "no transform_fn")]:
        Path("model/transform_fn/saved_model.pb").write_bytes(content)
        with pytest.raises(fp.Error, match=problem):
            fp.analyze(plain(), rows("a"), previous="model")
