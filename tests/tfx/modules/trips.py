"""A module file as tf.Transform's users write one, for both Transform and the Trainer."""

import tensorflow as tf
import tensorflow_transform as tft
from tfx_bsl.public import tfxio
from trip_columns import LABEL, NUMBERS, filled


def preprocessing_fn(inputs, custom_config):
    outputs = {name: tft.scale_to_z_score(filled(inputs[name])) for name in NUMBERS}
    outputs["company"] = tft.compute_and_apply_vocabulary(
        filled(inputs["company"]), num_oov_buckets=1, vocab_filename="company"
    )
    outputs["hour"] = tft.bucketize(filled(inputs["hour"]), custom_config.get("buckets", 2))
    outputs["tipped"] = tf.cast(filled(inputs[LABEL]) > 0, tf.int64)
    return outputs


def run_fn(args):
    transform = tft.TFTransformOutput(args.transform_graph_path)
    options = tfxio.TensorFlowDatasetOptions(batch_size=50, label_key="tipped")
    batches = args.data_accessor.tf_dataset_factory(
        args.train_files, options, transform.transformed_metadata.schema
    )

    layers, spec = tf.keras.layers, transform.transformed_feature_spec()
    inputs = {name: layers.Input([], name=name, dtype=spec[name].dtype) for name in spec}
    del inputs["tipped"]
    columns = [layers.Reshape([1])(inputs[name]) for name in NUMBERS]
    for name in ("company", "hour"):
        ids = transform.num_buckets_for_transformed_feature(name)
        columns.append(layers.Embedding(ids, 2)(inputs[name]))
    model = tf.keras.Model(inputs, layers.Dense(1, "sigmoid")(layers.Concatenate()(columns)))
    model.compile(tf.keras.optimizers.Adam(0.1), "binary_crossentropy")
    model.fit(batches, steps_per_epoch=args.train_steps, verbose=0)

    model.transform_layer = transform.transform_features_layer()
    raw_spec = {name: kind for name, kind in transform.raw_feature_spec().items() if name != LABEL}

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string, "examples")])
    def serve(examples):
        return {"tipped": model(model.transform_layer(tf.io.parse_example(examples, raw_spec)))}

    tf.saved_model.save(model, args.serving_model_dir, {"serving_default": serve})
