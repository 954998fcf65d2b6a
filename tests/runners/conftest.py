import os
import sys

import object_store
import pytest

os.environ |= {
    "NO_GCE_CHECK": "true",
    "SPARK_LOCAL_IP": "127.0.0.1",
    "PYSPARK_PYTHON": sys.executable,
}


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "ignore::fullpass.DataWarning")


@pytest.fixture(scope="session", autouse=True)
def bucket(tmp_path_factory):
    """It comes first, since workers get their environment when they start."""
    with (
        object_store.minio(tmp_path_factory.mktemp("minio")) as port,
        pytest.MonkeyPatch.context() as patch,
    ):
        for name in list(os.environ):
            if name.upper().startswith(("AWS_", "GOOGLE_")) or name.upper().endswith("_PROXY"):
                patch.delenv(name)
        patch.setenv("AWS_ENDPOINT_URL", f"http://{object_store.HOST}:{port}")
        patch.setenv("AWS_REGION", object_store.REGION)
        patch.setenv("AWS_ACCESS_KEY_ID", object_store.KEY)
        patch.setenv("AWS_SECRET_ACCESS_KEY", object_store.SECRET)
        yield object_store.Bucket(port, "runners")


@pytest.fixture(scope="session")
def on_beam():
    options = ["--runner=FnApiRunner", "--direct_running_mode=multi_processing"]
    return {"runner": "beam", "runner_arg": [*options, "--direct_num_workers=2"]}


@pytest.fixture(scope="session")
def on_spark():
    settings = {
        "spark.master": "local-cluster[2,1,1024]",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
    }
    return {"runner": "spark", "runner_arg": settings}


@pytest.fixture(scope="session")
def spark(on_spark):
    """The one session, on the context that `--runner spark` starts and then finds."""
    from pyspark.sql import SparkSession

    from fullpass.runners.spark._rounds import _context

    session = SparkSession(_context(on_spark["runner_arg"]))
    yield session
    session.stop()


@pytest.fixture(params=["beam", "spark"])
def runner(request):
    if request.param == "spark":
        request.getfixturevalue("spark")
    return request.getfixturevalue(f"on_{request.param}")
