//! Changing a graph so that its vocabularies extend earlier ones.

use foldhash::HashMap;

use super::extend::{Extend, MAX_BUCKETS};
use super::traced::Traced;
use super::{Buckets, Earlier, Mark};
use crate::graph::{NodeId, inputs_first};
use crate::mappers::LookupTable;
use crate::ops::lookup::{Unknown, lookup};
use crate::{DType, Expr, Node, Origin, Result, error};

/// How one vocabulary follows its earlier fit.
pub struct Extension<'a> {
    new: &'a Traced,
    earlier: Node,
    pub buckets: Buckets,
    first_bucket: u32,
}

impl<'a> Extension<'a> {
    pub fn of(new: &'a Traced, earlier: &Earlier, warnings: &mut Vec<String>) -> Result<Self> {
        let refuse = |node: &Node, problem: &str| {
            let error = error!(Usage, "{new} cannot keep the ids of the previous fit: {problem}");
            Err(error.traced_at(node.origin()))
        };
        if let Some(mark) = &new.stray_buckets {
            let problem = "buckets for unknown tokens follow a list that is made from it; apply \
                           the vocabulary itself, with reserved_tokens for any further tokens";
            return refuse(mark, problem);
        }
        let length = u32::try_from(earlier.tokens.fitted_value()?.values.len()).unwrap_or(u32::MAX);
        let first_bucket = earlier.buckets.first.unwrap_or(length).min(length);
        let (before, now) = (earlier.buckets.count, new.learned.buckets.count);
        let count = before.max(now);
        if now > before && first_bucket < length {
            let problem = format!("later tokens leave room for {before} OOV buckets, not {now}");
            return refuse(&new.learned.tokens, &problem);
        }
        if count > MAX_BUCKETS {
            let problem = format!("the limit is {MAX_BUCKETS} OOV buckets, and it has {count}");
            return refuse(&new.learned.tokens, &problem);
        }
        if before != now && before.min(now) > 0 {
            warnings.push(format!(
                "{new} had {before} OOV buckets and now has {now}, so unknown tokens change buckets"
            ));
        }
        let buckets = Buckets { first: (count > 0).then_some(first_bucket), count };
        Ok(Self { new, earlier: earlier.tokens.clone(), buckets, first_bucket })
    }

    fn tokens(&self, fresh: &Expr) -> Result<Expr> {
        let first = self.first_bucket as usize;
        let defaults = self.new.defaults.iter().filter_map(|&id| usize::try_from(id).ok());
        let buckets = first..first + self.buckets.count as usize;
        let skipped = defaults.map(|id| id..id.saturating_add(1)).chain([buckets]);
        let extend = Extend {
            vocabulary: self.new.to_string(),
            reserved: self.new.reserved,
            skipped: skipped.filter(|ids| !ids.is_empty()).collect(),
        };
        Expr::apply(extend, &[&self.earlier.clone().into(), fresh])
    }
}

/// The new form of each node behind `roots` that `extensions` change.
pub fn apply(roots: &[Node], extensions: &[Extension<'_>]) -> Result<HashMap<NodeId, Node>> {
    let mut by_mark = HashMap::default();
    for extension in extensions {
        let marks = extension.new.bucket_marks.iter().copied();
        by_mark.extend(marks.chain([extension.new.learned.tokens.id()]).map(|id| (id, extension)));
    }
    let mut changed: HashMap<NodeId, Node> = HashMap::default();
    for node in inputs_first(roots) {
        let is_changed = |input: &Node| changed.contains_key(&input.id());
        if by_mark.contains_key(&node.id()) || node.inputs().iter().any(is_changed) {
            let current = |input: &Node| changed.get(&input.id()).unwrap_or(input).clone();
            let inputs: Vec<Node> = node.inputs().iter().map(current).collect();
            let rebuilt =
                Origin::scope(node.origin().cloned(), || rebuild(node, &inputs, &by_mark));
            changed.insert(node.id(), rebuilt.map_err(|error| error.traced_at(node.origin()))?);
        }
    }
    Ok(changed)
}

fn rebuild(
    node: &Node,
    inputs: &[Node],
    by_mark: &HashMap<NodeId, &Extension<'_>>,
) -> Result<Node> {
    let input = |at: usize| Expr::from(inputs[at].clone());
    let extension = |mark: &Node| by_mark.get(&mark.id());
    let rebuilt = match (Mark::of(node), node.inputs()) {
        (Some(Mark::Tokens { .. }), _) if let Some(extension) = extension(node) => {
            extension.tokens(&input(0))?
        }
        (Some(Mark::Scores), [_, _, tokens]) if extension(tokens).is_some() => {
            let nothing = Expr::constant(0, inputs[0].dtype())?;
            LookupTable { keys: input(1), values: input(0) }.get(&input(2), Some(&nothing))?
        }
        (Some(Mark::FirstBucket { .. }), _) if let Some(extension) = extension(node) => {
            Expr::constant(i64::from(extension.first_bucket), DType::Int64)?
        }
        (None, [_, keys])
            if let Some(&Mark::Keys { unknown: Unknown::Buckets(count) }) = Mark::of(keys)
                && let Some(extension) = extension(keys) =>
        {
            let first = extension.first_bucket;
            lookup(&input(0), &input(1), Unknown::BucketsFrom { first, count })?
        }
        _ => return node.with_inputs(inputs),
    };
    Ok(rebuilt.node().clone())
}
