//! Turns paths, folders and globs into a list of files.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use fullpass_core::{Error, Result, bail, error};
use glob::{Pattern, PatternError};

use super::objects;
use crate::graph_folder::GRAPH_MANIFEST;
use crate::storage::{Location, require_finished};

/// Where a job's output folder has its rows.
pub const EXAMPLES_FOLDER: &str = "transformed_examples";

/// What the files of an analyzer cache end in. They are not data, even if they lie among it.
pub const CACHE_EXTENSION: &str = "fullpass-cache";

pub(super) const WILDCARDS: [char; 3] = ['*', '?', '['];

/// The files that `patterns` name: those of each pattern sorted, and none twice.
///
/// A pattern is a file, a folder (read to any depth) or, if no such path exists, a glob. Folders
/// and globs leave out what other tools put beside their data.
pub fn resolve(patterns: &[String]) -> Result<Vec<Location>> {
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    for pattern in patterns {
        let location = Location::from(pattern);
        let found = match location.as_path().and_then(Path::to_str) {
            Some(pattern) => expand(pattern)?,
            None => objects::expand(&location)?,
        };
        if found.iter().any(|file| file.file_name().is_some_and(|name| name == GRAPH_MANIFEST)) {
            bail!(
                Usage,
                "'{pattern}' takes in a saved transform, which is not data; a job's rows are in \
                 its {EXAMPLES_FOLDER}/Split-<name>"
            );
        }
        for file in found {
            if seen.insert(file.canonical()?) {
                files.push(file);
            }
        }
    }
    files
        .iter()
        .filter_map(output_of)
        .collect::<BTreeSet<_>>()
        .iter()
        .try_for_each(require_finished)?;
    Ok(files)
}

/// The output folder that `file` is a shard of, if it is one.
fn output_of(file: &Location) -> Option<Location> {
    let examples = file.ancestors().nth(2)?;
    examples.parent().filter(|_| examples.file_name().is_some_and(|name| name == EXAMPLES_FOLDER))
}

fn expand(pattern: &str) -> Result<Vec<Location>> {
    let (path, mut walk) = (Path::new(pattern), Walk::default());
    if pattern.is_empty() {
        bail!(Usage, "an input path is empty");
    } else if path.exists() || !pattern.contains(WILDCARDS) {
        walk.visit(path.to_owned())?;
        if walk.files.is_empty() {
            return Err(error!(Io, "this folder holds no data files").in_file(pattern));
        }
    } else {
        let spelled = spelled_out(path);
        for found in glob::glob(pattern).map_err(|cause| invalid_glob(pattern, &cause))? {
            let found = found.map_err(|cause| {
                let path = cause.path().to_owned();
                Error::io(&path, cause.into())
            })?;
            if is_data(&found, &spelled) {
                walk.visit(found)?;
            }
        }
        if walk.files.is_empty() {
            bail!(Io, "no data file matches '{pattern}'");
        }
    }
    walk.files.sort();
    Ok(walk.files.into_iter().map(Location::from).collect())
}

pub(super) fn invalid_glob(pattern: impl Display, cause: &PatternError) -> Error {
    error!(Usage, "'{pattern}' is neither a file nor a glob: {cause}")
}

/// Whether a path that a glob matched is wanted, given the hidden names that the glob spells.
pub(super) fn is_data(path: &Path, spelled: &[Pattern]) -> bool {
    let is_spelled = |name: &OsStr| spelled.iter().any(|part| part.matches_path(name.as_ref()));
    path.iter().all(|name| !is_hidden(name) || is_spelled(name)) && !is_companion(path)
}

/// The parts of a glob that ask for hidden names, by spelling their first character.
pub(super) fn spelled_out(glob: &Path) -> Vec<Pattern> {
    let parts = glob.iter().filter(|part| is_hidden(part));
    parts.filter_map(|part| Pattern::new(part.to_str()?).ok()).collect()
}

/// Hadoop and Spark mark what is not data with an underscore: `_SUCCESS`, `_temporary`.
fn is_hidden(name: &OsStr) -> bool {
    matches!(name.as_encoded_bytes().first(), Some(b'.' | b'_'))
}

fn is_companion(path: &Path) -> bool {
    // Windows hides its own two by an attribute, which a copy or an upload loses.
    ["schema.pbtxt", "desktop.ini", "Thumbs.db"].iter().any(|name| path.ends_with(name))
        || path.extension().is_some_and(|ending| ending == "crc" || ending == CACHE_EXTENSION)
}

#[derive(Default)]
struct Walk {
    files: Vec<PathBuf>,
    /// Links can lead back to a folder.
    folders: HashSet<PathBuf>,
}

impl Walk {
    fn visit(&mut self, path: PathBuf) -> Result<()> {
        let failed = |cause| Error::io(&path, cause);
        let metadata = path.metadata().map_err(failed)?;
        if metadata.is_file() {
            self.files.push(path);
        } else if !metadata.is_dir() {
            let error = error!(Io, "a pipe or device cannot be read twice; save it to a file");
            return Err(error.in_file(path.display()));
        } else if self.folders.insert(path.canonicalize().map_err(failed)?) {
            let names = path.read_dir().map_err(failed)?.map(|entry| Ok(entry?.file_name()));
            let mut names = names.collect::<Result<Vec<_>, _>>().map_err(failed)?;
            names.sort();
            for name in names.iter().filter(|name| !is_hidden(name) && !is_companion(name.as_ref()))
            {
                self.visit(path.join(name))?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;

    fn tree() -> TempDir {
        let root = TempDir::new().unwrap();
        let data = ["d/b.csv", "d/a.csv", "d/day=1/c.csv", "x[1].csv", "x1.csv"];
        let others = [
            "d/_SUCCESS",
            "d/a.crc",
            "d/.h.csv",
            "d/schema.pbtxt",
            "d/_tmp/e.csv",
            "e/.f",
            "d/desktop.ini",
            "d/Thumbs.db",
        ];
        for name in data.iter().chain(&others) {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, "").unwrap();
        }
        root
    }

    fn names(root: &TempDir, patterns: &[&str]) -> Result<Vec<String>> {
        let full = |pattern| format!("{}/{pattern}", root.path().display());
        let files = resolve(&patterns.iter().map(full).collect::<Vec<_>>())?;
        let name = |file: &Location| file.file_name().unwrap().into_owned();
        Ok(files.iter().map(name).collect())
    }

    #[test]
    fn folders_and_globs_give_sorted_data_files() {
        let root = tree();
        for pattern in ["d", "d/*", "d/**/*.csv", "./d/../d/*"] {
            assert_eq!(names(&root, &[pattern]).unwrap(), ["a.csv", "b.csv", "c.csv"], "{pattern}");
        }
    }

    #[test]
    fn patterns_keep_their_order_and_no_file_comes_twice() {
        let found = names(&tree(), &["d/b.csv", "e/../d/*.csv"]).unwrap();
        assert_eq!(found, ["b.csv", "a.csv"]);
    }

    #[test]
    fn what_is_spelled_out_is_read() {
        let found = names(&tree(), &["x[1].csv", "d/.h.csv", "d/_tmp/*"]).unwrap();
        assert_eq!(found, ["x[1].csv", ".h.csv", "e.csv"]);
    }

    #[cfg(unix)]
    #[test]
    fn a_link_to_an_enclosing_folder_is_followed_once() {
        let root = tree();
        std::os::unix::fs::symlink(root.path().join("d"), root.path().join("d/loop")).unwrap();
        assert_eq!(names(&root, &["d"]).unwrap(), ["a.csv", "b.csv", "c.csv"]);
    }

    #[test]
    fn says_what_is_not_there() {
        let root = tree();
        for (pattern, part) in [
            ("missing.csv", "missing.csv: "),
            ("d/*.parquet", "no data file matches"),
            ("e", "holds no data files"),
            ("d/[", "neither a file nor a glob"),
        ] {
            let message = names(&root, &["d", pattern]).unwrap_err().to_string();
            assert!(message.contains(part), "{message}");
        }
    }
}
