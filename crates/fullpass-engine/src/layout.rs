//! Telling the files that fullpass writes from any that a user has put among them.

use fullpass_core::Result;
use fullpass_io::files::EXAMPLES_FOLDER;
use fullpass_io::storage::{Location, TEMPORARY, UNFINISHED};
use fullpass_io::{GRAPH_FOLDER, GRAPH_MANIFEST, PASSTHROUGH};

use crate::staging::{self, DESKTOP_FILES, FINISHED, SCRATCH};
use crate::statistics::{FILE, FOLDERS, REPORT};

/// How the names begin of what is left by jobs, by file systems for a deleted file that is still
/// open, by macOS on a disk of another system, and by Jupyter when it shows a file.
const LITTER: [&str; 6] = [TEMPORARY, SCRATCH, ".nfs", ".fuse_hidden", "._", ".ipynb_checkpoints"];

/// Whether a path within a folder, given as its parts, is one that fullpass writes there.
pub type Layout = fn(&[&str]) -> bool;

/// The folder of a job.
pub fn output(path: &[&str]) -> bool {
    match path {
        [GRAPH_FOLDER, within @ ..] => graph(within),
        [EXAMPLES_FOLDER, split, shard] => {
            split.starts_with("Split-") && shard.starts_with("transformed_examples-")
        }
        [REPORT | PASSTHROUGH | FINISHED | UNFINISHED] => true,
        _ => false,
    }
}

/// The folder of a saved transform.
pub fn graph(path: &[&str]) -> bool {
    match path {
        [GRAPH_MANIFEST | "fullpass.constants" | FINISHED | UNFINISHED]
        | ["metadata" | "transformed_metadata", "schema.pbtxt"]
        | ["transformed_metadata", "asset_map"]
        // Users name the vocabularies, and TensorFlow the parts of its model.
        | ["transform_fn", _, ..] => true,
        [folder, FILE] => FOLDERS.contains(folder),
        _ => false,
    }
}

/// The first file in `folder` that is no part of `layout`, and that someone might miss.
pub fn stranger(folder: &Location, layout: Layout) -> Result<Option<String>> {
    let is_litter = |name: &&str| {
        LITTER.iter().any(|start| name.starts_with(start)) || DESKTOP_FILES.contains(name)
    };
    let files = folder.list()?.into_iter().filter_map(|(file, _)| file.relative_to(folder));
    // A list of files leaves out links to folders.
    let is_link = |name: &String| folder.join(name).as_path().is_some_and(|at| at.is_symlink());
    let links = staging::entries(folder)?.into_iter().filter(is_link);
    Ok(files.chain(links).find(|path| {
        let parts: Vec<_> = path.split('/').collect();
        !layout(&parts) && !parts.iter().any(is_litter)
    }))
}
