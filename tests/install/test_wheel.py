"""The wheel, alone in a new environment."""

import zipfile

import main_job
import pytest
from environments import PROJECT, VERSION, run, tracked


def test_the_wheel_brings_only_numpy_and_runs_the_main_job(install, wheel):
    environment = install(wheel)
    assert environment.packages() == {"fullpass", "numpy"}
    main_job.check(environment)


def test_the_wheel_is_at_most_25_mb(wheel, profile):
    if profile != "release":
        pytest.skip("only an optimised wheel is released")
    assert wheel.stat().st_size <= 25_000_000


def test_the_wheel_holds_the_package_and_the_licence_and_nothing_else(wheel):
    assert wheel.name.startswith(f"fullpass-{VERSION}-cp310-abi3-")
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
    about = f"fullpass-{VERSION}.dist-info/"
    assert f"{about}licenses/LICENSE" in names
    files = {name for name in names if not name.startswith(about)}
    [extension] = files & {"fullpass/_native.abi3.so", "fullpass/_native.pyd"}
    assert {f"python/{name}" for name in files - {extension}} == tracked("python")


def test_the_oldest_python_with_the_oldest_numpy(install, wheel, pytestconfig):
    python = interpreter(pytestconfig, "--oldest-python")
    assert run(python, "--version").startswith(f"Python {PROJECT['requires-python'][2:]}.")
    oldest = [requirement.replace(">=", "==") for requirement in PROJECT["dependencies"]]
    environment = install(wheel, *oldest, python=python)
    main_job.check(environment)
    # The job imports only some of the modules, and any may have newer syntax.
    package = run(environment.python, "-c", "import fullpass; print(*fullpass.__path__)").strip()
    run(environment.python, "-m", "compileall", "-q", package)


def test_the_newest_python(install, wheel, pytestconfig):
    main_job.check(install(wheel, python=interpreter(pytestconfig, "--newest-python")))


def interpreter(config, option):
    return config.getoption(option) or pytest.skip(f"needs {option}")
