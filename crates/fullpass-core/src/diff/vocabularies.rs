//! Comparing the tokens and ids of two fits' vocabularies.

use super::Difference;
use crate::numbering::{Earlier, Previous, is_generated, is_stand_in, texts};
use crate::tokens::{Token, TokenMap};
use crate::{FittedTransform, Node, Strings, quoted};

const SHOWN_TOKENS: usize = 5;

impl Difference {
    pub(super) fn vocabularies(&mut self, old: &FittedTransform, new: &FittedTransform) {
        let [old, new] = [old, new].map(Previous::from);
        let [mut old, mut new] = [&old, &new].map(|fit| fit.0.iter().collect::<Vec<_>>());
        let rules: [fn(&Earlier, &Earlier) -> bool; 3] = [
            |a, b| a.names.iter().any(|name| !is_generated(name) && b.names.contains(name)),
            |a, b| a.columns == b.columns && a.outputs == b.outputs,
            |a, b| a.columns == b.columns,
        ];
        for rule in rules {
            new.retain(|new| {
                let found = old.iter().position(|old| rule(old, new));
                found.map(|at| self.vocabulary(old.remove(at), new)).is_none()
            });
        }
        old.into_iter().for_each(|old| self.note(&old.to_string(), "removed".into(), false));
        new.into_iter().for_each(|new| self.note(&new.to_string(), "added".into(), false));
    }

    fn vocabulary(&mut self, old: &Earlier, new: &Earlier) {
        let subject = new.to_string();
        if old.names != new.names {
            self.note(&subject, format!("files {:?} -> {:?}", old.names, new.names), false);
        }
        self.tokens(&subject, &old.tokens, &new.tokens);
        let [before, after] = [old, new].map(|Earlier { tokens, buckets, .. }| {
            let length = tokens.value().map_or(0, |list| list.values.len() as u64);
            let first = buckets.first.map_or(length, u64::from);
            let last = (first + u64::from(buckets.count)).saturating_sub(1);
            if buckets.count == 0 { "none".into() } else { format!("{first} to {last}") }
        });
        if before != after {
            self.note(&subject, format!("OOV buckets {before} -> {after}"), old.buckets.count > 0);
        }
    }

    /// Compares two constant lists in which a token's position is its id.
    pub(super) fn tokens(&mut self, subject: &str, old: &Node, new: &Node) {
        let Some((old, new)) = old.value().zip(new.value()).filter(|_| old.id() != new.id()) else {
            return;
        };
        let (old, new) = (texts(old), texts(new));
        let (old_ids, new_ids) = (ids(&old), ids(&new));
        let absent = |from: &TokenMap<usize>, token| from.get(Token::new(token)).is_none();
        let at = |(id, token)| format!("{} ({id})", quoted(token));

        let added = entries(&new).filter(|&(_, token)| absent(&old_ids, token));
        self.list(subject, "added", added, at, false);
        let removed = entries(&old).filter(|&(_, token)| absent(&new_ids, token));
        self.list(subject, "removed", removed, at, true);
        let moved = entries(&old).filter_map(|(id, token)| {
            Some((token, id, *new_ids.get(Token::new(token)).filter(|&&now| now != id)?))
        });
        let movement = |(token, from, to)| format!("{} ({from} -> {to})", quoted(token));
        self.list(subject, "moved", moved, movement, true);
    }

    fn list<T>(
        &mut self,
        subject: &str,
        verb: &str,
        mut tokens: impl Iterator<Item = T>,
        show: impl Fn(T) -> String,
        is_breaking: bool,
    ) {
        let shown: Vec<String> = tokens.by_ref().take(SHOWN_TOKENS).map(show).collect();
        let more = tokens.count();
        if !shown.is_empty() {
            let (count, rest) = (shown.len() + more, if more > 0 { ", ..." } else { "" });
            self.note(subject, format!("{count} {verb}: {}{rest}", shown.join(", ")), is_breaking);
        }
    }
}

fn entries(tokens: &Strings) -> impl Iterator<Item = (usize, &[u8])> {
    tokens.iter().enumerate().filter(|&(id, token)| !is_stand_in(token, id))
}

fn ids(tokens: &Strings) -> TokenMap<usize> {
    let mut ids = TokenMap::with_capacity(tokens.len());
    entries(tokens).for_each(|(id, token)| *ids.entry(Token::new(token), || id) = id);
    ids
}
