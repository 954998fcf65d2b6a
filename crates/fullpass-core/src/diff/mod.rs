//! How one fit differs from another.

mod steps;
mod vocabularies;

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::fitted::plain;
use crate::{FittedTransform, Layout, Node, Output};

/// All that differs between two fits. It displays as `fullpass diff`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Difference {
    /// Those of inputs, then of outputs, filters, named values and vocabularies.
    pub changes: Vec<Change>,
}

/// One way in which two fits differ.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// What changed, such as `output 'fare'`.
    pub subject: String,
    /// How, with long lists cut short.
    pub description: String,
    /// Whether a model that was trained on the old fit, or a client of it, cannot use the new one.
    pub is_breaking: bool,
}

impl FittedTransform {
    /// How `new` differs from this transform.
    pub fn diff(&self, new: &Self) -> Difference {
        let mut difference = Difference::default();
        difference.inputs(self, new);
        difference.outputs(self, new);
        difference.filters(self, new);
        difference.values(self, new);
        difference.vocabularies(self, new);
        difference
    }
}

impl Difference {
    /// Whether the fits are the same.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// Whether any change [is breaking](Change::is_breaking).
    pub fn is_breaking(&self) -> bool {
        self.changes.iter().any(|change| change.is_breaking)
    }

    fn note(&mut self, subject: &str, description: String, is_breaking: bool) {
        self.changes.push(Change { subject: subject.to_owned(), description, is_breaking });
    }

    fn inputs(&mut self, old: &FittedTransform, new: &FittedTransform) {
        let [old, new] = [old, new].map(|fit| fit.inputs().iter().map(|f| (&*f.name, &f.ty)));
        for (name, sides) in by_name(old, new) {
            let subject = format!("input '{name}'");
            match sides {
                [Some(old), Some(new)] if old != new => {
                    let is_laxer = *new == old.clone().with_nullable(true);
                    self.note(&subject, format!("type {old} -> {new}"), !is_laxer);
                }
                [None, Some(new)] => self.note(&subject, format!("added, {new}"), !new.nullable),
                [Some(_), None] => self.note(&subject, "no longer read".into(), false),
                _ => {}
            }
        }
    }

    fn outputs(&mut self, old: &FittedTransform, new: &FittedTransform) {
        let fits = [old, new];
        let [old, new] = fits.map(|fit| {
            let outputs = fit.outputs().iter().zip(fit.output_nodes());
            outputs.map(|(output, node)| (&*output.field.name, (output, node)))
        });
        for (name, sides) in by_name(old, new) {
            let subject = format!("output '{name}'");
            match sides {
                [Some((old, old_node)), Some((new, new_node))] => {
                    self.declarations(&subject, old, new);
                    self.steps(&subject, [old_node, new_node], fits);
                }
                [_, Some((new, _))] => {
                    self.note(&subject, format!("added, {}", new.field.ty), false)
                }
                [_, None] => self.note(&subject, "removed".into(), true),
            }
        }
    }

    fn declarations(&mut self, subject: &str, old: &Output, new: &Output) {
        if old.field.ty != new.field.ty {
            self.note(subject, format!("type {} -> {}", old.field.ty, new.field.ty), true);
        }
        if old.layout != new.layout {
            self.note(subject, format!("{} -> {}", layout(&old.layout), layout(&new.layout)), true);
        }
        if old.ids != new.ids {
            let [old, new] = [old.ids, new.ids]
                .map(|ids| ids.map_or("none".into(), |[min, max]| format!("{min} to {max}")));
            self.note(subject, format!("ids {old} -> {new}"), false);
        }
    }

    fn filters(&mut self, old: &FittedTransform, new: &FittedTransform) {
        for at in 0..old.filters().len().max(new.filters().len()) {
            let description = match [old, new].map(|fit| fit.filters().get(at).map(Node::id)) {
                [old, new] if old == new => continue,
                [Some(_), Some(_)] => "keeps other rows",
                [None, _] => "added",
                [_, None] => "removed",
            };
            self.note(&format!("filter {}", at + 1), description.into(), false);
        }
    }

    fn values(&mut self, old: &FittedTransform, new: &FittedTransform) {
        let [old, new] = [old, new].map(|fit| fit.value_nodes().iter().map(|(k, v)| (&**k, v)));
        for (name, sides) in by_name(old, new) {
            let description = match sides {
                [Some(old), Some(new)] if old.id() == new.id() => continue,
                [Some(old), Some(new)] => changed(old, new),
                [_, Some(new)] => format!("added, {}", plain(new)),
                [_, None] => "removed".into(),
            };
            self.note(&format!("value '{name}'"), description, false);
        }
    }
}

fn by_name<'a, T>(
    old: impl Iterator<Item = (&'a str, T)>,
    new: impl Iterator<Item = (&'a str, T)>,
) -> BTreeMap<&'a str, [Option<T>; 2]> {
    let mut sides = BTreeMap::new();
    let named = old.map(|named| (0, named)).chain(new.map(|named| (1, named)));
    for (side, (name, item)) in named {
        sides.entry(name).or_insert([None, None])[side] = Some(item);
    }
    sides
}

fn layout(layout: &Layout) -> String {
    match layout {
        Layout::Plain => "plain".into(),
        Layout::Ragged => "ragged".into(),
        Layout::SparseIndices { .. } => "sparse indices".into(),
        Layout::SparseValues { sizes, .. } => {
            let size = |size: &Option<usize>| size.map_or("*".into(), |size| size.to_string());
            format!("sparse [{}]", sizes.iter().map(size).collect::<Vec<_>>().join(", "))
        }
    }
}

/// How two constants differ, even where the parts that can be shown do not.
fn changed(old: &Node, new: &Node) -> String {
    let [before, after] = [old, new].map(|constant| plain(constant).to_string());
    let Some((a, b)) = old.value().zip(new.value()).filter(|_| before == after) else {
        return format!("{before} -> {after}");
    };
    let elements = |at| [a.element(old.dtype(), at), b.element(new.dtype(), at)];
    let mut differing = (0..a.values.len().min(b.values.len()))
        .filter(|&at| matches!(elements(at), [old, new] if old != new));
    match differing.next() {
        Some(at) => {
            let ([old, new], count) = (elements(at), 1 + differing.count());
            format!("{count} of {} elements, first at {at}: {old} -> {new}", a.values.len())
        }
        None => format!("type {} -> {}", old.ty(), new.ty()),
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for changes in self.changes.chunk_by(|a, b| a.subject == b.subject) {
            writeln!(f, "{}", changes[0].subject)?;
            for Change { description, is_breaking, .. } in changes {
                writeln!(f, "{} {description}", if *is_breaking { "  !" } else { "   " })?;
            }
        }
        let breaking = self.changes.iter().filter(|change| change.is_breaking).count();
        match (self.changes.len(), breaking) {
            (0, _) => write!(f, "no differences"),
            (1, _) => write!(f, "1 change, {breaking} breaking"),
            (all, _) => write!(f, "{all} changes, {breaking} breaking"),
        }
    }
}
