//! The vocabularies that a pipeline is about to learn, and how it uses each.

use std::collections::BTreeSet;
use std::fmt;

use foldhash::{HashMap, HashSet};

use super::{Buckets, Learned, Mark, label};
use crate::explain::row_inputs;
use crate::graph::{NodeId, NodeKind, inputs_first};
use crate::ops::lookup::Unknown;
use crate::{Node, Pipeline};

/// The operators that leave each item of a list where it is, as reading a file of tokens does.
const KEEP_POSITIONS: [&str; 5] = ["as_string", "cast", "join", "text_column", "to_number"];

/// A vocabulary that awaits its pass.
pub struct Traced {
    pub learned: Learned,
    pub reserved: usize,
    pub top_k: Option<usize>,
    /// The names whose files have a score before each token.
    pub scored_names: Vec<String>,
    /// The raw columns that are looked up in it.
    pub looked_up: BTreeSet<String>,
    /// The ids that unknown tokens get where there are no buckets.
    pub defaults: BTreeSet<i64>,
    /// The marks that place buckets after it.
    pub bucket_marks: Vec<NodeId>,
    /// A mark that places buckets after some other list that is made from it.
    pub stray_buckets: Option<Node>,
}

impl fmt::Display for Traced {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&label(&self.learned.names, &self.learned.columns))
    }
}

/// Every vocabulary behind `roots` that has a name or gives ids.
pub fn vocabularies(pipeline: &Pipeline, roots: &[Node]) -> Vec<Traced> {
    let order = inputs_first(roots);
    let mut found: Vec<Traced> = order.iter().copied().filter_map(Traced::of).collect();
    let places: HashMap<NodeId, usize> =
        found.iter().map(|traced| traced.learned.tokens.id()).zip(0..).collect();
    let mut used = HashSet::default();

    for (name, file) in &pipeline.vocabularies {
        if let Some(&at) = places.get(&file.tokens.id()) {
            used.insert(file.tokens.id());
            found[at].learned.names.push(name.clone());
            found[at].scored_names.extend(file.scores.as_ref().map(|_| name.clone()));
        }
    }
    for node in order {
        let (mark, keys, unknown) = match (Mark::of(node), node.inputs()) {
            (Some(&Mark::FirstBucket { count }), [_, keys]) => {
                (node, keys, Unknown::Buckets(count))
            }
            (None, [_, mark]) if let Some(&Mark::Keys { unknown }) = Mark::of(mark) => {
                (mark, &mark.inputs()[0], unknown)
            }
            _ => continue,
        };
        for (source, is_direct) in sources(keys) {
            if let Some(&at) = places.get(&source) {
                used.insert(source);
                found[at].looked_up.extend(row_inputs([node]).into_iter().map(|raw| raw.name));
                found[at].note_use(mark, unknown, is_direct);
            }
        }
    }
    found.retain(|traced| used.contains(&traced.learned.tokens.id()));
    found
}

impl Traced {
    fn of(node: &Node) -> Option<Self> {
        let Mark::Tokens { columns, reserved, top_k } = Mark::of(node)? else { return None };
        let (columns, tokens) = (columns.clone(), node.clone());
        Some(Self {
            learned: Learned { names: Vec::new(), columns, tokens, buckets: Buckets::default() },
            reserved: *reserved,
            top_k: *top_k,
            scored_names: Vec::new(),
            looked_up: BTreeSet::new(),
            defaults: BTreeSet::new(),
            bucket_marks: Vec::new(),
            stray_buckets: None,
        })
    }

    fn note_use(&mut self, mark: &Node, unknown: Unknown, is_direct: bool) {
        match unknown {
            Unknown::Buckets(count) if is_direct => {
                self.learned.buckets.count = self.learned.buckets.count.max(count);
                self.bucket_marks.push(mark.id());
            }
            Unknown::Buckets(_) => self.stray_buckets = Some(mark.clone()),
            Unknown::Value(id) if is_direct => drop(self.defaults.insert(id)),
            Unknown::Value(_) | Unknown::BucketsFrom { .. } => {}
        }
    }
}

/// The vocabularies that the list `keys` is made from, and whether it keeps their positions.
fn sources(keys: &Node) -> Vec<(NodeId, bool)> {
    let (mut found, mut seen, mut pending) = (Vec::new(), HashSet::default(), vec![(keys, true)]);
    while let Some((node, is_direct)) = pending.pop() {
        match (Mark::of(node), node.kind()) {
            _ if !seen.insert((node.id(), is_direct)) => {}
            (Some(Mark::Tokens { .. }), _) => found.push((node.id(), is_direct)),
            (None, NodeKind::Apply(operator)) => {
                let is_direct = is_direct && KEEP_POSITIONS.contains(&operator.typetag_name());
                pending.extend(node.inputs().iter().map(|input| (input, is_direct)));
            }
            _ => {}
        }
    }
    found
}
