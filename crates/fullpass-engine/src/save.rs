//! Saving a fitted transform by itself.

use std::sync::Arc;

use fullpass_core::{FittedTransform, Result, error};
use fullpass_io::GRAPH_MANIFEST;
use fullpass_io::storage::{Location, UNFINISHED};

use crate::export::{Exporter, write_with_exports};
use crate::staging::{self, FINISHED, Staging};
use crate::statistics;

/// All that a saved transform holds.
const GRAPH_ENTRIES: &[&str] = &[
    GRAPH_MANIFEST,
    "fullpass.constants",
    "metadata",
    "transformed_metadata",
    "transform_fn",
    statistics::FOLDERS[0],
    statistics::FOLDERS[1],
    FINISHED,
    UNFINISHED,
];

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
    let entries = staging::entries(&folder)?;
    let replace = entries.contains(GRAPH_MANIFEST) || entries.contains(UNFINISHED);
    let problem = match entries.iter().find(|name| !GRAPH_ENTRIES.contains(&name.as_str())) {
        _ if !replace && !entries.is_empty() => {
            "already exists, and is not a saved transform; choose another folder".to_owned()
        }
        Some(name) => {
            format!("holds {name:?}, which saving would delete; move it or choose another folder")
        }
        None => {
            let staging = Staging::new(&folder)?;
            write_with_exports(transform, &staging.location(), exporters)?;
            return staging.commit(replace);
        }
    };
    Err(error!(Usage, "{problem}").in_file(folder))
}
