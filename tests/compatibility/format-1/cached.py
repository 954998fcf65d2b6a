"""Every kind of analyzer state. Later releases trace this again, so it uses only public names."""

import fullpass as fp


class Total:
    def create_accumulator(self):
        return 0

    def add_input(self, total, batches):
        return total + int(batches[0].sum())

    def merge_accumulators(self, totals):
        return sum(totals)

    def extract_output(self, total):
        return [total]


def preprocessing_fn(inputs):
    x, n, key, label = (inputs[name] for name in ("x", "n", "key", "label"))
    pair, tokens = fp.stack([x, n * 1.0]), fp.split(inputs["text"])
    columns = [
        *(fp.scale_to_z_score(x), fp.scale_to_0_1(n), fp.bucketize(x, 3, weights=n)),
        *(fp.scale_to_gaussian(x), fp.scale_by_power(x), fp.scale_robust(x)),
        fp.scale_to_z_score(fp.scale_to_quantile(x, num_quantiles=5)),  # a second pass
        *(fp.scale_to_z_score_per_key(x, key), fp.bucketize_per_key(x, key, 2)),
        fp.scale_to_0_1_per_key(pair, key, elementwise=True),
        *(fp.count_encode(key), fp.target_encode(key, label, fold_key=n, folds=2)),
        fp.document_frequency(fp.range(n), 4),
        fp.compute_and_apply_vocabulary(key, vocab_filename="keys", num_oov_buckets=1),
    ]
    constants = [
        *(fp.size(x), fp.sum(x), fp.sum(n), fp.mode(key), fp.covariance(pair), fp.pca(pair)),
        fp.sum(fp.range(n), reduce_instance_dims=False),
        *(fp.vocabulary(tokens, weights=x), fp.vocabulary(tokens, labels=label)),
        # A state past a megabyte is saved in runs, as a spilled one is.
        fp.vocabulary(fp.range(2100) + 2100 * inputs["id"], top_k=3),
        *fp.combine([n], Total(), ["int64"], [[]], cache_key="total"),
    ]
    columns += [fp.where(n > 0, constant, constant) for constant in constants]
    return {f"y{at}": each for at, each in enumerate(columns)}
