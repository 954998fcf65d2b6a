//! Folders and globs in an object store, which mean what they do on a disk.

use std::path::Path;

use fullpass_core::{Result, bail};
use glob::{MatchOptions, Pattern};

use super::resolve::{WILDCARDS, invalid_glob, is_data, spelled_out};
use crate::storage::Location;

/// The objects that the URL `pattern` names, in order, each pinned to its present version.
pub(super) fn expand(pattern: &Location) -> Result<Vec<Location>> {
    let mut folders = pattern.ancestors();
    let folder = folders.find(|folder| !folder.to_string().contains(WILDCARDS));
    let folder = folder.unwrap_or_else(|| pattern.clone());
    let glob = pattern.relative_to(&folder).unwrap_or_default();
    if glob.is_empty()
        && let Some(metadata) = pattern.find()?
    {
        return Ok(vec![pattern.clone().pinned(metadata)]);
    }

    let listed = folder.list()?.into_iter();
    let named =
        listed.filter_map(|(file, about)| Some((file.relative_to(&folder)?, file.pinned(about))));
    let mut files: Vec<_> = named.collect();
    let is_literal = |name: &str| Path::new(name).starts_with(&glob);
    let matcher = match files.iter().any(|(name, _)| is_literal(name)) {
        true => None,
        false => Some(Pattern::new(&glob).map_err(|cause| invalid_glob(pattern, &cause))?),
    };
    let spelled = spelled_out(glob.as_ref());
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    files.retain(|(name, _)| {
        let mut with_folders = Path::new(name).ancestors().filter(|path| *path != Path::new(""));
        let is_match = match &matcher {
            Some(matcher) => with_folders.any(|path| matcher.matches_path_with(path, options)),
            None => is_literal(name),
        };
        is_match && is_data(name.as_ref(), &spelled)
    });
    if files.is_empty() {
        bail!(Io, "no data file matches '{pattern}'");
    }
    files.sort_by(|(a, _), (b, _)| Path::new(a).cmp(Path::new(b)));
    Ok(files.into_iter().map(|(_, file)| file).collect())
}
