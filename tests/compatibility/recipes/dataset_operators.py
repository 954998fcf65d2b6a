"""Every analyzer and operator that is saved only where a transform needs a whole dataset."""

import fullpass as fp
from fullpass._column import Column, column
from fullpass._strata import strata
from fullpass._trace import call_many


def preprocessing_fn(inputs):
    x, key = inputs["x"], inputs["key"]
    groups = fp.group_by(key)
    folds = [getattr(groups, how)(x) for how in ("sum", "min", "max", "first", "collect")]
    folds.append(groups.first(groups.broadcast(groups.sum(x)) - x))
    # As text, a result of any shape is one string, which can stand beside each group.
    results = [fp.per_dataset(result) for result in analyses(inputs)]
    folds += [groups.first(fp.join([key, as_text(result)], ":")) for result in results]
    known = fp.per_dataset(fp.vocabulary(key))
    folds.append(groups.first(fp.apply_vocabulary(key, known, num_oov_buckets=2)))
    return {str(at): fold for at, fold in enumerate(folds)}


def as_text(constant):
    items = fp.reshape(constant, [-1])
    if items.dtype != "string":
        items = fp.as_string(items, 17 if items.dtype.startswith("float") else None)
    return fp.reduce_join(items, " ")


def analyses(inputs):
    x, n, key, label = (inputs[name] for name in ("x", "n", "key", "label"))
    pair, tokens = fp.stack([x, n * 1.0]), fp.split(inputs["text"])
    yield from (fp.size(x), fp.sum(n), fp.min(x), fp.var(x), fp.median(x), fp.mode(key))
    yield from (fp.quantiles(x, 3, weights=n), fp.tukey_scale(x), fp.covariance(pair), fp.pca(pair))
    yield from (fp.count_per_key(key)[1], fp.sum(fp.range(n), reduce_instance_dims=False))
    yield fp.vocabulary(tokens, frequency_threshold=2, fingerprint_shuffle=True)
    for least in (None, 0.5):
        yield fp.vocabulary(tokens, labels=label, min_diff_from_avg=least)

    def first(function, *arguments):
        return Column(call_many(function, *arguments)[0])

    yield first("extrema_by", *strata(x, key, for_file=True), "skip")
    yield first("tukey_parameters_by", *strata(x), "coarse", None)
    yield from (first("power_exponent_by", *strata(n), how) for how in ("yeo_johnson", "box_cox"))
    covering = {"top_k": 1, "coverage_top_k": 1}
    length = lambda listed: column("string_length", listed, "byte")._expr  # noqa: E731
    yield first("vocabulary", tokens, None, label, None, length, covering)
    known = fp.vocabulary(tokens)
    yield first("table_entries", known, fp.positions(known) * 2)
    yield column("text_column", known, {"file": "tokens"})
    yield column("size_of_axis", known, 0)
