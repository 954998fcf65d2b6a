//! Adding another system's form of a transform to its folder.

use std::fmt::Debug;
use std::path::Path;
use std::sync::Arc;

use fullpass_core::{Error, FittedTransform, Result};
use fullpass_io::storage::Location;
use fullpass_io::{find_graph_folder, write_graph_folder};

/// Writes one such form. It needs that system's library, so the program that hosts us provides it.
pub trait Exporter: Debug + Send + Sync {
    /// Adds its files to `folder`, which holds a saved transform that has all of the outputs.
    fn export(&self, transform: &FittedTransform, folder: &Path) -> Result<()>;
}

/// Writes `transform` and its exports into a folder that is out of sight.
pub fn write_with_exports(
    transform: &FittedTransform,
    folder: &Location,
    exporters: &[Arc<dyn Exporter>],
) -> Result<()> {
    folder.write_locally(|path| {
        write_graph_folder(transform, &path.into())?;
        exporters.iter().try_for_each(|exporter| exporter.export(transform, path))
    })
}

/// Adds an export of `served`, which is all or part of `saved`, to the folder that `saved` came from.
pub fn add_export(
    saved: &FittedTransform,
    served: &FittedTransform,
    folder: impl Into<Location>,
    exporter: &dyn Exporter,
) -> Result<()> {
    let folder = find_graph_folder(folder.into())?;
    let scratch = tempfile::tempdir().map_err(|cause| Error::io(&std::env::temp_dir(), cause))?;
    let copy = Location::from(scratch.path());
    write_graph_folder(saved, &copy)?;
    let before = copy.list()?;
    exporter.export(served, scratch.path())?;

    let mut added = copy.list()?;
    added.retain(|file| !before.contains(file));
    let mut added: Vec<_> = added.iter().filter_map(|(file, _)| file.relative_to(&copy)).collect();
    // A model lies above the files that it refers to, and must not appear before them.
    added.sort_by_key(|path| std::cmp::Reverse(path.matches('/').count()));
    added.iter().try_for_each(|path| copy.join(path).copy_to(&folder.join(path)))
}
