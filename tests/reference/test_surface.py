"""Compat's names and signatures, against those of the real libraries."""

import inspect
import re
from functools import reduce
from pathlib import Path

import pytest
import tensorflow as tf
import tensorflow_transform as tft
import tensorflow_transform.beam

from fullpass.compat._registry import exported_names, resolve

MIGRATION = Path(__file__).parents[2] / "docs/migration.md"
ROOTS = {"tf": tf, "tft": tft}
PUBLIC = {
    *(f"tft.{name}" for name in tft.__all__),
    *(f"tft.experimental.{name}" for name in tft.experimental.__all__),
}


def real(name):
    root, *members = name.split(".")
    return reduce(lambda parent, member: getattr(parent, member, ...), members, ROOTS[root])


def parameters(function):
    return [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]


def test_every_supported_name_is_a_real_one():
    assert [name for name in exported_names() if real(name) is ...] == []


@pytest.mark.parametrize(
    "name", sorted(PUBLIC.intersection(exported_names()) - {"tft.__version__"})
)
def test_a_function_of_tft_has_the_real_parameters_and_defaults(name):
    assert parameters(resolve(name)) == [
        (
            parameter,
            kind,
            resolve(f"tf.{default.name}") if isinstance(default, tf.DType) else default,
        )
        for parameter, kind, default in parameters(real(name))
    ]


def test_the_migration_page_lists_exactly_what_tft_has_and_compat_lacks():
    page = MIGRATION.read_text(encoding="utf-8")
    section = page.split("\n## Not supported\n")[1].split("\n## ")[0]
    first_cells = "".join(re.findall(r"(?m)^\|[^|]*", section))
    assert set(re.findall(r"`(tft\.[\w.]+)`", first_cells)) == PUBLIC.difference(exported_names())
