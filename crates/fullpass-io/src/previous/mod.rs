//! Reading the vocabularies of an earlier fit, by fullpass or by tf.Transform.

mod messages;
mod tables;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use fullpass_core::confined::{confined_file, read_confined};
use fullpass_core::numbering::{Earlier, Previous};
use fullpass_core::{ASSETS_FOLDER, Error, Result, VocabularyFormat, error};

use crate::storage::Location;
use crate::{GRAPH_FOLDER, GRAPH_MANIFEST, read_graph_folder, read_vocabulary_file};

const SAVED_MODEL: &str = "transform_fn/saved_model.pb";
const ASSET_MAP: &str = "transformed_metadata/asset_map";

/// The most that protobuf allows a message.
const MAX_FILE_BYTES: u64 = 1 << 31;

/// The vocabularies of the fit in `folder`, or in its `transform_graph`. Either fullpass or
/// tf.Transform may have written it.
pub fn read_previous(folder: impl Into<Location>) -> Result<Previous> {
    let given = folder.into();
    for folder in [given.clone(), given.join(GRAPH_FOLDER)] {
        if folder.join(GRAPH_MANIFEST).is_file()? {
            return Ok(Previous::from(&read_graph_folder(folder)?));
        }
        if folder.join(SAVED_MODEL).is_file()? {
            return folder.read_locally(of_tf_transform);
        }
    }
    let error = error!(Io, "not an earlier fit: it has neither {GRAPH_MANIFEST} nor {SAVED_MODEL}");
    Err(error.in_file(given))
}

fn of_tf_transform(folder: &Path) -> Result<Previous> {
    let usage = tables::usage(&read_confined(folder, SAVED_MODEL, MAX_FILE_BYTES)?);
    let mut usage = usage.map_err(|error| error.in_file(folder.join(SAVED_MODEL).display()))?;
    let mut files = mapped_files(folder)?;
    // The map also names files of the user's that were never copied.
    files.retain(|file| folder.join(ASSETS_FOLDER).join(file).is_file());
    files.extend(usage.keys().cloned());

    let read = |file: String| {
        if Path::new(&file).file_name().is_none_or(|name| *name != *file) {
            return Err(outside(&file).in_file(folder.display()));
        }
        let (name, format) = match file.strip_suffix(".tfrecord.gz") {
            Some(name) => (name, VocabularyFormat::TfrecordGzip),
            None => (&*file, VocabularyFormat::Text),
        };
        let path = confined_file(folder, Path::new(ASSETS_FOLDER).join(&file), u64::MAX)?;
        let entries = read_vocabulary_file(&path, format)?;
        let usage = usage.remove(&file);
        let has_score = usage.as_ref().map(|usage| usage.has_score);
        let tables::Usage { columns, buckets, .. } = usage.unwrap_or_default();
        let (entries, columns) = (entries.node().clone(), columns.into_iter().collect());
        Ok(Earlier::of_file(name.to_owned(), entries, columns, buckets, has_score))
    };
    files.into_iter().map(read).collect()
}

/// Every vocabulary is in the asset map, even if no table reads it.
fn mapped_files(folder: &Path) -> Result<BTreeSet<String>> {
    let path = folder.join(ASSET_MAP);
    if !path.exists() {
        return Ok(BTreeSet::new());
    }
    let json = read_confined(folder, ASSET_MAP, MAX_FILE_BYTES)?;
    let map = serde_json::from_slice::<BTreeMap<String, String>>(&json);
    let map =
        map.map_err(|cause| error!(Data, "not an asset map: {cause}").in_file(path.display()))?;
    Ok(map.into_values().collect())
}

fn outside(file: &str) -> Error {
    error!(Data, "the vocabulary file {file:?} lies outside {ASSETS_FOLDER}")
}
