//! Finding each vocabulary in the earlier fit: by its name, or else by its columns.

use std::collections::BTreeMap;

use super::traced::Traced;
use super::{Earlier, Previous};
use crate::{Error, Node, Result, Strings, Tensor, bail, error, quoted};

/// Whether tf.Transform made this name up. Such a name counts the calls before it, so it passes to
/// another vocabulary when one is added or moved.
pub fn is_generated(name: &str) -> bool {
    let scope = name.strip_prefix("approx_").unwrap_or(name).strip_prefix("vocab_");
    scope.is_some_and(|scope| scope.contains("vocabulary"))
}

/// The earlier fit of each of `traced`, if it had one.
pub fn pair(traced: &[Traced], previous: &Previous) -> Result<Vec<Option<Earlier>>> {
    let mut matches = vec![None; traced.len()];
    let mut is_taken = vec![false; previous.0.len()];
    let rules: [fn(&Traced, &Earlier) -> bool; 3] = [by_name, by_columns_and_name, by_columns];
    for (rule, may_share) in rules.into_iter().zip([true, true, false]) {
        let mut claims: BTreeMap<usize, &Traced> = BTreeMap::new();
        for (new, found) in traced.iter().zip(&mut matches).filter(|(_, found)| found.is_none()) {
            let fits = |&at: &usize| !is_taken[at] && rule(new, &previous.0[at]);
            let candidates: Vec<usize> = (0..previous.0.len()).filter(fits).collect();
            for &at in &candidates {
                if claims.insert(at, new).is_some() && !may_share {
                    let rivals = previous.0.iter().filter(|earlier| rule(new, earlier));
                    return Err(ambiguous(new, "another vocabulary has the same columns", rivals));
                }
            }
            *found = the_one(new, candidates.iter().map(|&at| &previous.0[at]).collect())?;
        }
        claims.into_keys().for_each(|at| is_taken[at] = true);
    }
    Ok(matches)
}

fn by_name(new: &Traced, earlier: &Earlier) -> bool {
    let is_telling = |name: &str| !is_generated(name) || earlier.columns.is_empty();
    new.learned.names.iter().any(|name| earlier.names.contains(name) && is_telling(name))
}

/// Among vocabularies of the same columns, a made-up name will do, and so will an output's.
fn by_columns_and_name(new: &Traced, earlier: &Earlier) -> bool {
    let is_known = |name| earlier.names.contains(name) || earlier.outputs.contains(name);
    by_columns(new, earlier) && new.learned.names.iter().any(is_known)
}

/// tf.Transform does not save what a vocabulary was counted on, only what is looked up in it.
fn by_columns(new: &Traced, earlier: &Earlier) -> bool {
    let is_looked_up_alike = earlier.file.is_some() && new.looked_up.iter().eq(&earlier.columns);
    !earlier.columns.is_empty() && (earlier.columns == new.learned.columns || is_looked_up_alike)
}

/// Several candidates are as good as one if they number every token alike.
fn the_one(new: &Traced, candidates: Vec<&Earlier>) -> Result<Option<Earlier>> {
    let read = candidates.iter().map(|earlier| without_scores(earlier, new));
    let mut read = read.collect::<Result<Vec<_>>>()?;
    read.sort_by_key(|earlier| earlier.buckets.count);
    if read.windows(2).any(|pair| pair[0].tokens.id() != pair[1].tokens.id()) {
        return Err(ambiguous(new, "several vocabularies there match it", candidates));
    }
    Ok(read.pop())
}

fn ambiguous<'a>(new: &Traced, why: &str, rivals: impl IntoIterator<Item = &'a Earlier>) -> Error {
    let names =
        rivals.into_iter().filter_map(|rival| rival.names.first().or(rival.outputs.first()));
    let names: Vec<&str> = names.map(String::as_str).collect();
    let error = error!(
        Usage,
        "the match of {new} in the previous fit is ambiguous: {why}; set vocab_filename to say \
         whose ids to keep: '{}'",
        names.join("' or '")
    );
    error.traced_at(new.learned.tokens.origin())
}

/// The tokens alone. A file that no table read is taken to be laid out as its new namesake is.
fn without_scores(earlier: &Earlier, new: &Traced) -> Result<Earlier> {
    let is_scored_now = || earlier.names.iter().any(|name| new.scored_names.contains(name));
    if !earlier.file.is_some_and(|has_score| has_score.unwrap_or_else(is_scored_now)) {
        return Ok(earlier.clone());
    }
    let mut tokens = Strings::default();
    for entry in earlier.tokens.fitted_value()?.strings().iter() {
        let Some(space) = entry.iter().position(|&byte| byte == b' ') else {
            bail!(Usage, "in the previous fit, {earlier} has no frequency in {}", quoted(entry));
        };
        tokens.push(&entry[space + 1..]);
    }
    let count = tokens.len();
    let tokens = Node::constant(earlier.tokens.dtype(), Tensor::constant(tokens, &[count]))?;
    Ok(Earlier { tokens, ..earlier.clone() })
}
