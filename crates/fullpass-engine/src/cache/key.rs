//! What names an entry: a hash of all that decides it.

use std::collections::HashMap;

use fullpass_core::graph::{NodeId, NodeKind, inputs_first};
use fullpass_core::plan::{Pass, PlannedAnalyzer};
use fullpass_core::{Node, Result};
use fullpass_io::Input;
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
        Ok(facts.map(|facts| Self::of(&(READERS_VERSION, facts))))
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
