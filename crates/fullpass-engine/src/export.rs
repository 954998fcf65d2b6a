//! Adding another system's form of a transform to its folder.

use std::fmt::Debug;
use std::path::Path;
use std::sync::Arc;

use fullpass_core::confined::check_within;
use fullpass_core::{Error, ErrorKind, FittedTransform, Pipeline, Result};
use fullpass_io::storage::{Location, Scratch};
use fullpass_io::{find_graph_folder, read_found_folder, write_graph_folder};

use crate::{Engine, staging};

/// Writes one such form. It needs that system's library, so the program that hosts us provides it.
pub trait Exporter: Debug + Send + Sync {
    /// Refuses, before any pass, a pipeline that no data could make exportable.
    fn check(&self, pipeline: &Pipeline) -> Result<()>;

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

impl Engine {
    /// Saves a new fit aside if `error` is an export's refusal, which only its values brought out.
    pub(crate) fn keep_if_refused(&self, transform: &FittedTransform, error: &Error) {
        if error.kind() == ErrorKind::Graph
            && let Ok(folder) = tempfile::TempDir::with_prefix("fullpass-fit-")
            && write_graph_folder(transform, &folder.path().into()).is_ok()
        {
            // The refusal is what the caller must get, even where warnings are errors.
            drop(self.monitor.warn(&format!(
                "the export failed, so there is no output; the fitted transform is kept in {}",
                folder.keep().display()
            )));
        }
    }
}

/// Adds to a saved transform's folder an export of the `part` of it that is to be served.
pub fn add_export(
    folder: impl Into<Location>,
    part: impl FnOnce(FittedTransform) -> Result<FittedTransform>,
    exporter: &dyn Exporter,
) -> Result<()> {
    let folder = find_graph_folder(folder.into())?;
    let scratch = match folder.as_path() {
        Some(path) => Scratch::within(path, "export").map_err(|cause| Error::io(path, cause))?,
        None => Scratch::temporary()?,
    };
    // Read only now, so that the scratch folder vouches for it.
    let saved = read_found_folder(&folder)?;
    let (served, copy) = (part(saved.clone())?, Location::from(scratch.path()));
    write_graph_folder(&saved, &copy)?;
    let before = copy.list()?;
    exporter.export(&served, &scratch.path())?;
    staging::sync(&copy)?;
    // It is gone if a job has replaced the folder, whose new transform this is no export of.
    scratch.require_intact().map_err(|cause| folder.error(cause))?;

    let mut added = copy.list()?;
    added.retain(|file| !before.contains(file));
    let mut added: Vec<_> = added.iter().filter_map(|(file, _)| file.relative_to(&copy)).collect();
    // A model lies above the files that it refers to, and must not appear before them.
    added.sort_by_key(|path| std::cmp::Reverse(path.matches('/').count()));
    if let Some(folder) = folder.as_path() {
        added.iter().try_for_each(|path| check_within(folder, &folder.join(path)))?;
    }
    added.iter().try_for_each(|path| copy.join(path).deliver_to(&folder.join(path)))
}
