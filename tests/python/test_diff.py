"""Comparing two fits."""

import subprocess
import sys

import pytest

import fullpass as fp


def preprocessing_fn(inputs):
    return {
        "fare": inputs["fare"] - fp.mean(inputs["fare"], name="usual"),
        "band": fp.bucketize(inputs["fare"], 2),
        "car": fp.compute_and_apply_vocabulary(
            inputs["car"], num_oov_buckets=1, vocab_filename="cars"
        ),
    }


def fit(fares, cars, **options):
    rows = [{"fare": fare, "car": car} for fare, car in zip(fares, cars, strict=True)]
    return fp.analyze(preprocessing_fn, rows, **options)


MONDAY = [1.0, 2.0, 3.0], ["cab", "cab", "van"]
TUESDAY = [2.0, 4.0, 6.0], ["van", "van", "bus"]


def test_fitted_values_edges_and_tokens():
    assert str(fp.diff(fit(*MONDAY), fit(*TUESDAY))).splitlines() == [
        "output 'band'",
        "    bucket edges [2.0] -> [4.0]",
        "output 'fare'",
        "    subtract 2.0 -> 4.0",
        "value 'usual'",
        "    2.0 -> 4.0",
        "vocabulary 'cars'",
        '    1 added: "bus" (1)',
        '  ! 1 removed: "cab" (0)',
        '  ! 1 moved: "van" (1 -> 0)',
        "6 changes, 2 breaking",
    ]


def test_a_refit_that_keeps_its_ids_breaks_nothing():
    old = fit(*MONDAY)
    difference = fp.diff(old, fit(MONDAY[0], TUESDAY[1], previous=old))
    assert difference.changes == [
        ("output 'car'", "ids 0 to 2 -> 0 to 3", False),
        ("vocabulary 'cars'", '1 added: "bus" (3)', False),
    ]
    moved = fp.diff(old, fit(MONDAY[0], ["cab", "van", "bus"]))
    assert ("vocabulary 'cars'", "OOV buckets 2 to 2 -> 3 to 3", True) in moved.changes


def test_inputs_outputs_types_and_steps():
    rows = [{"a": 1, "b": 2, "c": 3}]
    old = fp.analyze(lambda x: {"gone": x["c"], "same": x["a"] + 1, "type": x["a"]}, rows)
    new = fp.analyze(lambda x: {"new": x["b"], "same": x["a"] * 2, "type": x["a"] / 2}, rows)
    assert {
        (subject, text.split(":")[0], bad) for subject, text, bad in fp.diff(old, new).changes
    } == {
        ("input 'b'", "added, int64?", False),
        ("input 'c'", "no longer read", False),
        ("output 'gone'", "removed", True),
        ("output 'new'", "added, int64?", False),
        ("output 'same'", "computed differently", True),
        ("output 'type'", "type int64? -> float64?", True),
        ("output 'type'", "computed differently", True),
    }


def test_a_change_far_down_a_list_and_in_a_list_of_the_users_own():
    def function(last, tokens):
        return lambda inputs: {
            "band": fp.apply_buckets(inputs["x"], [*range(20), last]),
            "id": fp.apply_vocabulary(inputs["word"], tokens),
        }

    rows = [{"x": 1, "word": "a"}]
    old, new = (
        fp.analyze(function(30, ["a", "b"]), rows),
        fp.analyze(function(40, ["b", "a"]), rows),
    )
    assert [change.description for change in fp.diff(old, new).changes] == [
        "bucket edges 1 of 21 elements, first at 20: 30 -> 40",
        '2 moved: "a" (0 -> 1), "b" (1 -> 0)',
    ]


def own_ids(tokens, **options):
    return lambda x: fp.apply_vocabulary(x["car"], tokens, **options)


@pytest.mark.parametrize(
    ("output", "old", "new"),
    [
        (lambda count: lambda x: fp.hash_strings(x["car"], count), 10, 20),
        (lambda count: lambda x: fp.cross_hashed([x["car"], x["car"]], count), 10, 20),
        (lambda edges: lambda x: fp.apply_buckets(x["fare"], edges), [2], [1, 2, 3]),
        (lambda tokens: lambda x: fp.one_hot(own_ids(tokens)(x)), ["a", "b"], ["b", "a"]),
        (lambda tokens: own_ids(tokens, num_oov_buckets=1), ["a"], ["a", "b"]),
    ],
    ids=["hash", "cross", "buckets", "one-hot", "OOV"],
)
def test_ids_that_change_their_meaning_are_breaking(output, old, new):
    def fit_with(parameter):
        return fp.analyze(lambda x: {"y": output(parameter)(x)}, [{"fare": 1, "car": "a"}])

    assert fp.diff(fit_with(old), fit_with(new)).is_breaking


def test_tables_that_are_fitted_again_are_not_breaking():
    def function(inputs):
        fare, car = inputs["fare"], inputs["car"]
        return {
            "count": fp.count_encode(car, unseen="null"),
            "scaled": fp.scale_to_0_1_per_key(fare, car),
            "rank": fp.scale_to_quantile(fare),
        }

    old = fp.analyze(function, [{"fare": 1.0, "car": "cab"}, {"fare": 2.0, "car": "van"}])
    new = fp.analyze(function, [{"fare": float(n), "car": car} for n, car in enumerate("abc")])
    difference = fp.diff(old, new)
    assert len({change.subject for change in difference.changes}) == 3
    assert not difference.is_breaking


def test_the_exit_status(tmp_path):
    def status(*arguments):
        command = [sys.executable, "-m", "fullpass", "diff", "old", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True).returncode

    fit(*MONDAY).save(tmp_path / "old")
    fit(*TUESDAY).save(tmp_path / "fresh")
    fit(*TUESDAY, previous=tmp_path / "old").save(tmp_path / "kept")
    assert [status(new) for new in ("old", "kept", "nowhere")] == [0, 1, 2]
    assert [status(new, "--breaking") for new in ("kept", "fresh")] == [0, 1]
