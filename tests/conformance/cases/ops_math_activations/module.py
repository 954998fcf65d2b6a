"""Neural network activations, far into their tails."""

import tensorflow as tf


def preprocessing_fn(inputs):
    x, n = inputs["x"], inputs["n"]
    return {
        "relu": tf.nn.relu(x),
        "relu6": tf.nn.relu6(x),
        "leaky_relu": tf.nn.leaky_relu(x),
        "leakier": tf.nn.leaky_relu(x, alpha=0.5),
        "elu": tf.nn.elu(x),
        "selu": tf.nn.selu(x),
        "gelu": tf.nn.gelu(x),
        "gelu_approximate": tf.nn.gelu(x, approximate=True),
        "softplus": tf.nn.softplus(x),
        "softsign": tf.nn.softsign(x),
        "sigmoid": tf.nn.sigmoid(x),
        "log_sigmoid": tf.math.log_sigmoid(x),
        "tanh": tf.nn.tanh(x),
        "crelu": tf.nn.crelu(x[:, None]),
        "whole_relu": tf.nn.relu(n),
    }
