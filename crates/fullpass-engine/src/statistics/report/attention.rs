//! The findings in words, the gravest first.

use std::fmt::{self, Formatter};

use super::figures::{counted, number, percent};
use crate::html::{Text, code};
use crate::statistics::findings::{Finding, Role, Severity};
use crate::statistics::{Column, Statistics, findings};

/// More than this many are folded away, so that the page still opens on what matters.
const UNFOLDED: usize = 8;

/// A finding, and the column that it is about.
pub struct Item<'a> {
    pub column: &'a Column,
    /// The column's position among the raw columns or the outputs.
    pub position: usize,
    pub severity: Severity,
    finding: Finding,
}

pub fn items(statistics: &Statistics) -> Vec<Item<'_>> {
    let mut items = Vec::new();
    for (columns, found) in
        [&statistics.raw, &statistics.outputs].into_iter().zip(findings::find(statistics))
    {
        for (position, (column, findings)) in columns.iter().zip(found).enumerate() {
            items.extend(findings.into_iter().map(|finding| Item {
                column,
                position,
                severity: finding.severity(column.role),
                finding,
            }));
        }
    }
    items.sort_by(|a, b| {
        let by_role = (a.column.role == Role::Unread).cmp(&(b.column.role == Role::Unread));
        b.severity
            .cmp(&a.severity)
            .then(by_role)
            .then(b.finding.size().total_cmp(&a.finding.size()))
    });
    items
}

pub fn write(
    f: &mut Formatter<'_>,
    items: &[Item<'_>],
    splits: &[String],
    card_of: impl Fn(&Item<'_>) -> usize,
) -> fmt::Result {
    f.write_str("<h2>Worth a look</h2>")?;
    if items.is_empty() {
        return f.write_str(
            "<p class=calm>Nothing stands out: no drift, no empty or constant column, no NaN, and \
             few tokens outside their vocabularies.</p>",
        );
    }
    let list = |f: &mut Formatter<'_>, items: &[Item<'_>]| {
        f.write_str("<ul class=findings>")?;
        for item in items {
            let name = format!("<a href=#f{}>{}</a>", card_of(item), code(&item.column.field.name));
            item.write(f, &name, splits)?;
        }
        f.write_str("</ul>")
    };
    let (first, rest) = items.split_at(items.len().min(UNFOLDED));
    list(f, first)?;
    if !rest.is_empty() {
        write!(f, "<details><summary>{} more</summary>", rest.len())?;
        list(f, rest)?;
        f.write_str("</details>")?;
    }
    Ok(())
}

/// The word for a severity, in the text and in the style sheet.
pub fn class(severity: Severity) -> &'static str {
    match severity {
        Severity::Problem => "problem",
        Severity::Warning => "warning",
        Severity::Note => "note",
    }
}

impl Item<'_> {
    /// Writes an item of a list, calling the column by the HTML `name`.
    pub fn write(&self, f: &mut Formatter<'_>, name: &str, splits: &[String]) -> fmt::Result {
        let severity = class(self.severity);
        let role = match self.column.role {
            Role::Unread => "Unused column",
            Role::Input => "Input",
            Role::Output => "Output",
        };
        write!(f, "<li><b class={severity}>{severity}</b><span>{role} {name} ")?;
        let split = |at: usize| format!("<em>{}</em>", Text(&splits[at]));
        match self.finding {
            Finding::NotFinite { count } => {
                write!(f, "has {}", counted(count, "NaN or infinite value"))
            }
            Finding::AlwaysMissing => write!(f, "is missing from every row"),
            Finding::MissingDiffers { split: at, shares } => {
                let [first, other] = shares.map(percent);
                write!(f, "is missing from {other} of {}, but {first} of {}", split(at), split(0))
            }
            Finding::Drifts { split: at, size } => {
                write!(f, "drifts by {size:.2} from {} to {}", split(0), split(at))
            }
            Finding::Unknown { split: at, share } => {
                write!(f, "has {} of its tokens out of vocabulary in {}", percent(share), split(at))
            }
            Finding::Constant => write!(f, "has the same value in every row"),
            Finding::Missing { share } => write!(f, "is missing from {} of rows", percent(share)),
            Finding::FarOut { value, deviations } => write!(
                f,
                "reaches {}, which is {deviations:.0} standard deviations from its mean",
                number(value)
            ),
        }?;
        f.write_str(".</span>")
    }
}
