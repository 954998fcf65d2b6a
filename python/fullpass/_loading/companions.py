"""The packages that module files import for their trainer's sake."""

from __future__ import annotations

#: Stand-ins even where they are installed, since importing them would import TensorFlow.
NEVER_LOADED = frozenset(
    {
        "flax",
        "jax",
        "keras",
        "keras_cv",
        "keras_hub",
        "keras_nlp",
        "keras_tuner",
        "kerastuner",
        "optax",
        "struct2tensor",
        "tensorboard",
        "tensorflow_addons",
        "tensorflow_cloud",
        "tensorflow_data_validation",
        "tensorflow_datasets",
        "tensorflow_decision_forests",
        "tensorflow_estimator",
        "tensorflow_hub",
        "tensorflow_io",
        "tensorflow_lattice",
        "tensorflow_model_analysis",
        "tensorflow_model_optimization",
        "tensorflow_probability",
        "tensorflow_ranking",
        "tensorflow_recommenders",
        "tensorflow_serving",
        "tensorflow_text",
        "tf_agents",
        "tf_keras",
        "tfx",
        "tfx_addons",
        "tfx_bsl",
        "transformers",
    }
)

#: Stand-ins only where they are absent.
OPTIONAL = frozenset(
    {
        "apache_beam",
        "google",
        "hypertune",
        "kfp",
        "matplotlib",
        "ml_metadata",
        "mlflow",
        "sklearn",
        "tensorflow_metadata",
        "torch",
        "wandb",
        "xgboost",
    }
)

#: The parts of TFX that are module files and their helpers, rather than the library.
_TFX_USER_CODE = ("tfx.components.testdata.", "tfx.examples.", "tfx.experimental.templates.")


def is_tfx_user_code(name: str) -> bool:
    """Whether a module of TFX is run like the user's own."""
    return f"{name}.".startswith(_TFX_USER_CODE)


def holds_tfx_user_code(name: str) -> bool:
    """Whether a package of TFX's library lies on the way to such a module."""
    return any(package.startswith(f"{name}.") for package in _TFX_USER_CODE)
