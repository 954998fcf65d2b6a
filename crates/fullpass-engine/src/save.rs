//! Saving a fitted transform by itself.

use std::sync::Arc;

use fullpass_core::{FittedTransform, Result, error};
use fullpass_io::GRAPH_MANIFEST;
use fullpass_io::storage::{Location, UNFINISHED};

use crate::export::{Exporter, write_with_exports};
use crate::layout;
use crate::staging::{self, Staging};

/// Saves `transform` as the folder `folder`, replacing an earlier transform but nothing else.
pub fn save(transform: &FittedTransform, folder: impl Into<Location>) -> Result<()> {
    save_with_exports(transform, folder, &[])
}

/// [`save`], with what `exporters` add.
pub fn save_with_exports(
    transform: &FittedTransform,
    folder: impl Into<Location>,
    exporters: &[Arc<dyn Exporter>],
) -> Result<()> {
    let folder = folder.into();
    check(&folder)?;
    let staging = Staging::claim(&folder)?;
    let new = staging.location();
    let written = write_with_exports(transform, &new, exporters).and_then(|()| staging::sync(&new));
    written.map_err(|error| staging.explain(error))?;
    // An export takes long enough for the folder to have changed.
    staging.commit(check(&folder)?)
}

/// Refuses a folder that must not be written. Says whether it holds a transform to replace.
fn check(folder: &Location) -> Result<bool> {
    let entries = staging::entries(folder)?;
    let problem = if entries.is_empty() {
        return Ok(false);
    } else if !entries.contains(GRAPH_MANIFEST) && !entries.contains(UNFINISHED) {
        "already exists, and is not a saved transform; choose another folder".to_owned()
    } else if let Some(name) = layout::stranger(&staging::resolve(folder)?, layout::graph)? {
        format!("holds {name:?}, which saving would delete; move it or choose another folder")
    } else {
        return Ok(true);
    };
    Err(error!(Usage, "{problem}").in_file(folder))
}
