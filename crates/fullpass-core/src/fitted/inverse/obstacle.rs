//! Why an output cannot be undone.

use std::collections::BTreeSet;
use std::fmt;

use crate::Node;
use crate::graph::NodeKind;

pub enum Obstacle {
    /// This step gives one result for several values.
    Lossy(Node),
    /// This step combines values that all come from the column that is sought.
    Entangled(Node),
    /// Only the values of these raw columns are lacking.
    Needs(BTreeSet<String>),
    /// No raw column goes into the output.
    Constant,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lossy(step) => write!(f, "{} has no inverse", describe(step)),
            Self::Entangled(step) => {
                write!(f, "{} combines values that come from the same column", describe(step))
            }
            Self::Needs(columns) => {
                let columns: Vec<&str> = columns.iter().map(String::as_str).collect();
                let columns = columns.join("' and '");
                write!(f, "it also depends on the raw '{columns}', which must be given with it")
            }
            Self::Constant => f.write_str("it is the same whatever the input"),
        }
    }
}

/// The step's name, which for a family of functions is that of the one applied, and its line.
fn describe(step: &Node) -> String {
    let saved = match step.kind() {
        NodeKind::Apply(operator) => serde_json::to_value(operator).unwrap_or_default(),
        _ => serde_json::Value::Null,
    };
    let name = saved["function"].as_str().or(saved["name"].as_str()).unwrap_or_default();
    match step.origin() {
        Some(origin) => format!("the step '{name}' at {origin}"),
        None => format!("the step '{name}'"),
    }
}
