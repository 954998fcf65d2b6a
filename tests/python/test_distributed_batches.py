"""Sharding and resuming batches, and sending datasets and transforms to other processes."""

import copy
import itertools
import multiprocessing
import os
import pickle
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fullpass as fp

ROWS = 61
GROUPS = {"a": range(30), "b": range(30, 30), "c": range(30, 33), "d": range(33, ROWS)}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["parquet", "csv"])
def data(request):
    """Files of unequal sizes, one of which has no rows."""
    for name, rows in GROUPS.items():
        table = pa.table({"id": pa.array(rows, pa.int64())})
        pq.write_table(table, f"{name}.parquet", row_group_size=7)
        Path(f"{name}.csv").write_text("id\n" + "".join(f"{n}\n" for n in rows))
    return fp.read(f"*.{request.param}")


def ids(batches):
    return [batch["id"].tolist() for batch in batches]


def flat(batches):
    return [n for batch in batches for n in batch]


def by_rank(data, world_size, batch_size, **options):
    options |= {"world_size": world_size, "shuffle_seed": 1, "shuffle_buffer_size": 8}
    return [ids(data.batches(batch_size, rank=rank, **options)) for rank in range(world_size)]


@pytest.mark.parametrize("shuffle", [False, True])
def test_ranks_have_as_many_batches_and_every_row_once_an_epoch(data, shuffle):
    for world_size, batch_size, epochs in itertools.product([2, 3, 6], [2, 10, 100], [1, 3]):
        ranks = by_rank(data, world_size, batch_size, num_epochs=epochs, shuffle=shuffle)
        assert len({len(batches) for batches in ranks}) == 1
        assert sorted(flat(flat(ranks))) == sorted(list(range(ROWS)) * epochs)
        assert all(0 < len(batch) <= batch_size for batch in flat(ranks))


def test_dropping_the_final_batch_leaves_every_rank_the_same_full_ones(data):
    ranks = by_rank(data, 2, 31, num_epochs=1, drop_final_batch=True)
    assert ranks == [[], []]
    ranks = by_rank(data, 3, 7, num_epochs=1, drop_final_batch=True)
    assert [[len(batch) for batch in batches] for batches in ranks] == [[7, 7]] * 3
    assert len(set(flat(flat(ranks)))) == 42
    with pytest.raises(fp.UsageError, match="drop_final_batch=True"):
        by_rank(data, 2, 1, num_epochs=1)


def test_a_rank_gets_other_rows_in_each_epoch_even_of_one_file():
    Path("one.csv").write_text("id\n" + "".join(f"{n}\n" for n in range(100)))
    batches = fp.read("one.csv").batches(50, rank=0, world_size=2, shuffle_seed=0)
    assert len(set(flat(ids(itertools.islice(batches, 12))))) == 100


@pytest.mark.parametrize("place", [{}, {"rank": 2, "world_size": 3}])
@pytest.mark.parametrize("order", [{"shuffle_seed": 4}, {"shuffle": False}])
def test_resuming_at_any_batch_gives_the_rest(data, place, order):
    def batches():
        return data.batches(5, num_epochs=2, shuffle_buffer_size=9, **place, **order)

    whole = batches()
    whole.set_epoch(6)
    expected, following = ids(whole), ids(whole)
    for done in range(len(expected) + 2):
        resumed = batches()
        resumed.resume(done, epoch=6)
        assert ids(resumed) == expected[done:]
    assert ids(resumed) == following


def test_long_files_are_shared_and_resumed_in_their_middle():
    for name in "ab":
        first = 0 if name == "a" else 4500
        lines = (f"{n},{'x' * 2000}\n" for n in range(first, first + 4500))
        Path(f"{name}.csv").write_text("id,pad\n" + "".join(lines))
    data = fp.read("*.csv", schema={"id": "int64"})
    options = {"num_epochs": 1, "shuffle_seed": 2, "shuffle_buffer_size": 700, "world_size": 2}
    first, second = (data.batches(500, rank=rank, **options) for rank in range(2))
    expected = ids(second)
    assert sorted(flat(ids(first) + expected)) == list(range(9000))
    second.resume(6)
    assert ids(second) == expected[6:]


def test_ranks_and_resuming_leave_other_rows_unread():
    pq.write_table(pa.table({"id": [None] * 50 + list(range(50))}), "a.parquet", row_group_size=10)
    options = {"batch_size": 10, "shuffle": False}
    second = fp.read("a.parquet").batches(**options, num_epochs=1, rank=1, world_size=2)
    assert flat(ids(second)) == list(range(50))
    endless = fp.read("a.parquet").batches(**options)
    endless.resume(10**12 + 5)
    assert ids(itertools.islice(endless, 1)) == [list(range(10))]


def test_a_filter_drops_the_rows_that_it_would_from_written_data(data):
    def function(inputs):
        fp.filter((inputs["id"] % 3 == 0) & ((inputs["id"] < 7) | (inputs["id"] > 20)))
        return {"id": inputs["id"]}

    kept = fp.analyze(function, data).transform(data)
    expected = kept.to_arrow()["id"].to_pylist()
    assert flat(ids(kept.batches(4, num_epochs=1, shuffle=False))) == expected
    ranks = by_rank(kept, 2, 4, num_epochs=1)
    assert len(ranks[0]) == len(ranks[1]) and sorted(flat(flat(ranks))) == expected
    batches = kept.batches(2, num_epochs=1, shuffle_seed=0, shuffle_buffer_size=3)
    whole = ids(batches)
    batches.resume(5)
    assert ids(batches) == whole[5:] and batches.num_rows == len(expected) == 17


def test_an_order_that_cannot_come_again_is_not_resumed(data):
    with pytest.raises(fp.UsageError, match="give a shuffle_seed"):
        data.batches(2).resume(3)
    with pytest.raises(fp.UsageError, match="sloppy_ordering"):
        data.batches(2, shuffle_seed=1, sloppy_ordering=True).resume(3)


def test_a_file_that_changes_after_it_is_counted_is_an_error():
    Path("a.csv").write_text("id\n1\n2\n3\n4\n")
    batches = fp.read("a.csv").batches(2, shuffle=False, world_size=2)
    assert batches.num_rows == 4
    Path("a.csv").write_text("id\n1\n2\n")
    with pytest.raises(fp.DataError, match=r"a\.csv: the data has changed"):
        next(iter(batches))


def again(value):
    return pickle.loads(pickle.dumps(value))


def test_a_dataset_stays_with_its_files_and_options(monkeypatch):
    os.makedirs("lr=3/t/day=1")
    monkeypatch.chdir("lr=3")
    Path("t/day=1/a.csv").write_text("x\n1,5\n")
    Path("b.csv").write_text("x\n2\n")
    data = fp.read("t", delimiter=";", decimal=",", schema={"x": "float64", "day": "int8"})
    beside = fp.read("b.csv")
    Path("t/day=1/later.csv").write_text("x\n9\n")
    monkeypatch.chdir("/")
    for dataset in (again(data), data):
        assert dataset.to_arrow().to_pylist() == [{"x": 1.5, "day": 1}]
        assert dataset.arrow_schema.types == [pa.float64(), pa.int8()]
    assert again(beside).to_arrow().to_pylist() == [{"x": 2}]


@pytest.mark.parametrize("kind", [list, pa.Table.from_pylist])
def test_rows_in_memory_pickle(kind):
    rows = [{"id": 1, "tags": ["a"]}, {"id": None, "tags": []}]
    assert again(fp.read(kind(rows))).to_arrow().to_pylist() == rows


def shout(words):
    return [word.upper() for word in words]


def calling_fn(inputs):
    loud = fp.apply_python(shout, inputs["word"], dtype="string")
    return {"id": fp.compute_and_apply_vocabulary(loud), "n": inputs["n"], "no": ~inputs["yes"]}


def test_a_transform_pickles_with_its_values_and_without_its_function():
    rows = [{"word": "a", "n": 1}, {"word": "b", "n": 5}, {"word": "b", "n": 3}]
    fitted = fp.analyze(
        lambda inputs: {
            "id": fp.compute_and_apply_vocabulary(inputs["word"], vocab_filename="v"),
            "n": inputs["n"] - fp.mean(inputs["n"], name="mean"),
        },
        rows,
    )
    for copied in (again(fitted), copy.deepcopy(fitted)):
        assert copied.transform(rows) == fitted.transform(rows)
        assert (copied.vocabulary("v"), copied.values) == (["b", "a"], {"mean": 3})
    again(fitted).save("graph")
    assert fp.load("graph").transform(rows) == fitted.transform(rows)


def test_a_transform_that_calls_python_pickles_by_its_function_or_module_file(monkeypatch):
    rows = [{"word": "a", "n": 1, "yes": True}]
    Path("module.py").write_text(
        "import fullpass as fp\n"
        "def preprocessing_fn(inputs):\n"
        "    return {'n': fp.apply_python(lambda n: n + 1, inputs['n'], dtype='int64')}\n"
    )
    from_file = fp.run(module_file="module.py", analyze=rows, output="out").transform
    loaded = fp.load("out", module_file="module.py")
    monkeypatch.chdir("/")
    assert again(from_file).transform(rows) == again(again(loaded)).transform(rows) == [{"n": 2}]
    narrowed = fp.analyze(calling_fn, rows).without("n")
    assert again(narrowed).transform(rows) == [{"id": 0, "no": False}]


def send_ids(batches, results):
    results.put(ids(batches))


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_batches_are_the_same_in_another_process(start):
    # So large a row group is decoded on several threads.
    pq.write_table(pa.table({"id": range(300_000)}), "a.parquet", row_group_size=300_000)
    fitted = fp.analyze(lambda inputs: {"id": inputs["id"] + 1}, "a.parquet")
    batches = fitted.transform("a.parquet").batches(
        10, num_epochs=1, shuffle_seed=0, world_size=10_000
    )
    expected = ids(copy.copy(batches))
    context = multiprocessing.get_context(start)
    results = context.Queue()
    child = context.Process(target=send_ids, args=(batches, results), daemon=True)
    child.start()
    assert results.get(timeout=120) == expected
    child.join()


def test_a_loop_that_was_begun_before_a_fork_says_so(data):
    begun = iter(data.batches(2))

    def go_on():
        with pytest.raises(fp.UsageError, match="before a fork"):
            next(begun)

    child = multiprocessing.get_context("fork").Process(target=go_on, daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0 and len(next(begun)["id"]) == 2
