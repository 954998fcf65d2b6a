//! One column in the report: its chart, and a row of figures for each split.

use std::fmt::{self, Formatter};

use fullpass_core::analyzers::profile::{Distinct, Numbers};
use fullpass_core::{DType, timestamp};

use super::figures::{self, count, number, percent};
use super::{chart, meter, split_label};
use crate::html::code;
use crate::statistics::{Column, Summary};

/// Gives one cell of a row, or nothing if the figure does not apply.
type Figure<'a> = &'a dyn Fn(&Summary) -> Option<String>;

pub fn write(f: &mut Formatter<'_>, side: &str, column: &Column, splits: &[String]) -> fmt::Result {
    let (name, ty) = (code(&column.field.name), &column.field.ty);
    write!(f, "<div class=panel><h4><b>{side}</b> {name} <small>{ty}</small>")?;
    if let Some(drift) = column.largest_drift() {
        write!(f, "<span>drift {}</span>", meter(drift))?;
    }
    f.write_str("</h4>")?;
    chart::write(f, column)?;
    f.write_str("<div class=scroll><table>")?;
    table(f, column, splits)?;
    f.write_str("</table></div></div>")
}

fn table(f: &mut Formatter<'_>, column: &Column, splits: &[String]) -> fmt::Result {
    let ty = &column.field.ty;
    let quantile = |share: f64| {
        move |summary: &Summary| {
            let numbers = summary.profile.numbers()?;
            Some(value(numbers.distribution.quantile(share)?, ty.dtype, numbers))
        }
    };
    let moment = |moment: fn(&Numbers) -> f64| {
        move |summary: &Summary| {
            let numbers = summary.profile.numbers().filter(|_| ty.dtype != DType::Timestamp)?;
            (numbers.distribution.count() > 0).then(|| number(moment(numbers)))
        }
    };
    let figures: [(&str, Figure<'_>); 11] = [
        ("missing", &|summary| summary.profile.missing_share().map(percent)),
        ("out of vocabulary", &|summary| summary.unknown.map(percent)),
        ("length", &|summary| length(summary).filter(|_| ty.is_ragged())),
        ("mean", &moment(mean)),
        ("std", &moment(|numbers| numbers.deviation)),
        ("min", &quantile(0.0)),
        ("median", &quantile(0.5)),
        ("max", &quantile(1.0)),
        ("distinct", &|summary| Some(distinct(summary.profile.distinct()))),
        ("NaN", &|summary| some(summary.profile.numbers()?.nans)),
        ("infinite", &|summary| some(summary.profile.numbers()?.infinities.iter().sum())),
    ];
    let figures = figures.iter().filter(|(_, figure)| figure(&column.overall).is_some());
    let row = |f: &mut Formatter<'_>, label: &str, summary: &Summary| {
        write!(f, "<tr><th>{label}")?;
        let mut cells = figures.clone().map(|(_, figure)| figure(summary));
        cells.try_for_each(|cell| write!(f, "<td>{}", cell.as_deref().unwrap_or("\u{2013}")))
    };

    f.write_str("<tr><td>")?;
    figures.clone().try_for_each(|(heading, _)| write!(f, "<th>{heading}"))?;
    for (at, summary) in column.splits.iter().enumerate() {
        row(f, &split_label(splits, at), summary)?;
    }
    if splits.len() > 1 { row(f, "all", &column.overall) } else { Ok(()) }
}

/// What is left of 0 after centring in `float32` is noise.
fn mean(numbers: &Numbers) -> f64 {
    if numbers.mean.abs() < 1e-6 * numbers.deviation { 0.0 } else { numbers.mean }
}

/// With enough digits to tell it from the others, even if all are far from 0.
fn value(value: f64, dtype: DType, numbers: &Numbers) -> String {
    let step = match dtype {
        DType::Timestamp => numbers.deviation.min(timestamp::DAY as f64),
        _ if numbers.deviation > 0.0 => (value.abs() / 1000.0).min(numbers.deviation / 10.0),
        _ => value.abs() / 1000.0,
    };
    figures::value(value, dtype, step)
}

fn length(summary: &Summary) -> Option<String> {
    let lists = &summary.profile.levels[0];
    let [min, max] = lists.distribution.range()?;
    Some(format!("{min} to {max}, mean {}", number(lists.total as f64 / lists.present as f64)))
}

fn distinct(distinct: Distinct) -> String {
    format!("{}{}", if distinct.is_exact { "" } else { "~" }, count(distinct.count))
}

fn some(number: u64) -> Option<String> {
    (number > 0).then(|| count(number))
}
