//! What names an entry: a hash of all that decides it.

use std::collections::HashMap;

use fullpass_core::graph::{NodeId, NodeKind, inputs_first};
use fullpass_core::plan::{Pass, PlannedAnalyzer};
use fullpass_core::{Node, Result};
use fullpass_io::Input;
use fullpass_io::storage::Identity;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

/// To be raised whenever a reader comes to give the same file other values, pieces or surveys.
const READERS_VERSION: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key(pub u128);

impl Key {
    pub fn of(content: &impl Serialize) -> Self {
        Self(xxh3_128(&serde_json::to_vec(content).expect("keys are made of plain data")))
    }

    /// The key of this version of a file, read in this way. Rows in memory have none.
    pub fn of_input(input: &dyn Input) -> Result<Option<Self>> {
        let facts = input.identity()?.zip(input.interpretation());
        Ok(facts.map(Self::of_file))
    }

    fn of_file(facts: (Identity, String)) -> Self {
        Self::of(&(READERS_VERSION, facts))
    }

    /// The key of each analyzer's state, unless the user's own code has a part in it.
    ///
    /// A node's id covers its primitives and their parameters, the names and types of the raw
    /// columns, and every constant: fitted values, and the contents of the user's files. The
    /// filters in front of an analyzer count in the same way.
    pub fn of_states(Pass { analyzers, filters, .. }: &Pass) -> Vec<Option<Self>> {
        let mut keys: HashMap<NodeId, Option<Self>> = HashMap::new();
        for node in inputs_first(analyzers.iter().map(PlannedAnalyzer::node).chain(filters)) {
            let inputs = node.inputs().iter().map(|input| keys[&input.id()]);
            let parts = own_part(node).zip(inputs.collect::<Option<Vec<_>>>());
            keys.insert(node.id(), parts.map(|parts| Self::of(&parts)));
        }
        let filtered = |analyzer: &PlannedAnalyzer| {
            let add = |key, filter: &Node| Some(Self::of(&(key, keys[&filter.id()]?)));
            filters.iter().try_fold(keys[&analyzer.node().id()]?, add)
        };
        analyzers.iter().map(filtered).collect()
    }
}

/// A node's id and the version of its primitive. The outputs of an analyzer share one state.
fn own_part(node: &Node) -> Option<(String, u32)> {
    match node.kind() {
        NodeKind::Input(_) | NodeKind::Constant(_) => Some((node.id().to_string(), 0)),
        NodeKind::Apply(operator) => (operator.as_external())
            .is_none_or(|call| call.has_cache_key())
            .then(|| (node.id().to_string(), operator.version())),
        NodeKind::Analyze(analysis) => (analysis.analyzer.is_cacheable())
            .then(|| (analysis.id.to_string(), analysis.analyzer.version())),
    }
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};
    use std::path::Path;
    use std::time::{Duration, UNIX_EPOCH};

    use super::super::name::Name;
    use super::*;
    use crate::Dataset;

    /// tests/python/test_saved_formats.py, which cannot give a file its old path, does the rest.
    #[test]
    fn a_file_has_the_key_that_it_had_in_the_newest_saved_cache() -> Result<()> {
        let all = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/compatibility");
        let folders = fs::read_dir(all).unwrap().map(|entry| entry.unwrap().path());
        let saved = folders.filter(|folder| folder.join("cache").is_dir()).max().unwrap();
        let job: serde_json::Value =
            serde_json::from_slice(&fs::read(saved.join("job.json")).unwrap()).unwrap();

        let folder = tempfile::tempdir().unwrap();
        let copy = folder.path().join("day-1.csv");
        fs::copy(saved.join("day-1.csv"), &copy).unwrap();
        let modified = UNIX_EPOCH + Duration::from_secs(job["input_modified"].as_u64().unwrap());
        File::options().write(true).open(&copy).unwrap().set_modified(modified).unwrap();
        let input = Dataset::open([copy.to_string_lossy()])?.inputs.remove(0);
        let path = job["input_path"].as_str().unwrap().to_owned();
        let identity = Identity { path, ..input.identity()?.unwrap() };

        let key = Key::of_file((identity, input.interpretation().unwrap()));
        let names = Name::list(&saved.join("cache").into())?;
        assert!(names.iter().any(|(name, _)| name.input == Some(key)), "see docs/compatibility.md");
        Ok(())
    }
}
