"""The examples of the manual that need the real TensorFlow."""

import manual

import fullpass as fp


def test_a_module_file_decodes_images_with_the_real_tensorflow(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual.run(manual.snippets("docs/migration.md", "Calling Python on the data"))
    assert (tmp_path / "graph/fullpass.json").exists()


def test_the_example_of_batches_for_tf_data():
    manual.run_example(fp.Batches.to_tensorflow)
