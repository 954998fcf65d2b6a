"""Trainer code beside preprocessing_fn: its Keras names, annotations and defaults must load, though none of it runs."""

from typing import Dict, List, Optional, Union

import tensorflow as tf
import tensorflow_transform as tft
from tensorflow import keras
from tensorflow.keras import layers

MEASURES = ["petal", "stem"]
LABEL = "kind"
STOP_EARLY = tf.keras.callbacks.EarlyStopping(monitor="val_loss", patience=2)
RAW_SPEC = {key: tf.io.FixedLenFeature([1], tf.float32) for key in MEASURES}


class Halve(tf.keras.layers.Layer):
    def call(self, x: tf.Tensor) -> tf.Tensor:
        return x / 2


def preprocessing_fn(inputs: Dict[str, Union[tf.Tensor, tf.SparseTensor]]) -> Dict[str, tf.Tensor]:
    scaled = {key: tft.scale_to_z_score(inputs[key]) for key in RAW_SPEC}
    return {**scaled, LABEL: inputs[LABEL]}


def _dataset(
    files: List[str], fitted: tft.TFTransformOutput, prefetch=tf.data.AUTOTUNE
) -> tf.data.Dataset:
    spec = fitted.transformed_feature_spec()
    return tf.data.experimental.make_batched_features_dataset(
        files, 32, spec, label_key=LABEL
    ).prefetch(prefetch)


def _model(optimizer: Optional[keras.optimizers.Optimizer] = None) -> tf.keras.Model:
    columns = [keras.Input((1,), name=key) for key in MEASURES]
    model = keras.Model(columns, layers.Dense(3)(Halve()(layers.concatenate(columns))))
    model.compile(optimizer or "adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    return model


@tf.function(input_signature=[tf.TensorSpec([None], tf.string, name="examples")])
def _parse(examples):
    return tf.io.parse_example(examples, RAW_SPEC)


def run_fn(args) -> None:
    model = _model()
    model.fit(
        _dataset(args.train_files, tft.TFTransformOutput(args.transform_output)),
        callbacks=[STOP_EARLY],
    )
    tf.saved_model.save(model, args.serving_model_dir)
