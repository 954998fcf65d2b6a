"""Every supported name, and every parameter of `tft`, is in a case recorded from tf.Transform."""

import inspect
from fnmatch import fnmatchcase
from pathlib import Path

import check
import pytest

import fullpass as fp
from fullpass.compat import _registry

CASES = sorted((Path(check.__file__).parent / "cases").iterdir())

#: Why no case can pin them, and the names or parameters.
UNRECORDABLE = {
    "the answer depends on the machine": "tf.config.*list_*_devices tf.test.is_*",
    "they take a preprocessing function": "tft.get_*_input_columns",
    "they need Beam, and are in tests/reference": "tft.*PTransformAnalyzer* tft.*.ptransform_*",
    "tf.Transform loses them": "tft.experimental.approximate_vocabulary(reserved_tokens)",
}
EXCUSED = " ".join(UNRECORDABLE.values()).split()


class Uses:
    """What the cases have asked of the `tf` and `tft` namespaces."""

    def __init__(self):
        self.values = set()
        self.parameters = set()

    def noting(self, resolve):
        def noting_resolve(name):
            value = resolve(name)
            self.values.add(id(exported_as(name)))
            if not is_tft_function(name):
                return value

            def noting_call(*arguments, **keywords):
                given = inspect.signature(value).bind(*arguments, **keywords).arguments
                self.parameters.update((name, parameter) for parameter in given)
                return value(*arguments, **keywords)

            return noting_call

        return noting_resolve

    def lacks(self, name):
        """`name`, unless a case has the very same object by any spelling, or its parameters."""
        value = exported_as(name)
        if id(value) not in self.values:
            return [name]
        parameters = inspect.signature(value).parameters if is_tft_function(name) else []
        return [f"{name}({p})" for p in parameters if (name, p) not in self.parameters]


def is_tft_function(name):
    return name.startswith("tft.") and inspect.isfunction(exported_as(name))


def exported_as(name, resolve=_registry.resolve):
    """What was exported, without the wrapper that puts the name in its errors."""
    value = resolve(name)
    return value.__wrapped__ if inspect.isfunction(value) else value


@pytest.fixture(scope="module")
def unused():
    """The names, and the parameters as in `tft.mean(name)`, that are in no case."""
    uses = Uses()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_registry, "resolve", uses.noting(_registry.resolve))
        for case in CASES:
            assert (case / "expected.json").exists(), f"{case.name} has not been recorded"
            fp.explain(case / "module.py", case / "schema.pbtxt")
    return [missing for name in _registry.exported_names() for missing in uses.lacks(name)]


def test_every_name_and_parameter_is_in_a_case(unused):
    assert [name for name in unused if not any(fnmatchcase(name, p) for p in EXCUSED)] == []


def test_every_excuse_is_needed(unused):
    assert [p for p in EXCUSED if not any(fnmatchcase(name, p) for name in unused)] == []
