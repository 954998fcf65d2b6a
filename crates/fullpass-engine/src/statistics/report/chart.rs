//! The picture of one column, with its splits side by side.

use std::fmt::{self, Formatter};

use fullpass_core::DType;
use fullpass_core::analyzers::profile::{Distribution, Elements, Profile, Tokens, TopValue};

use super::bins::Bins;
use super::figures::{self, percent};
use crate::html::Text;
use crate::statistics::Column;

/// The splits that have a colour, and so a place in the charts.
pub const COLOURS: usize = 6;

const WIDTH: f64 = 1000.0;
const HEIGHT: f64 = 100.0;
const WIDEST_BAR: f64 = 90.0;
const SHOWN_TOKENS: usize = 6;
const SHOWN_CHARACTERS: usize = 80;

pub fn write(f: &mut Formatter<'_>, column: &Column) -> fmt::Result {
    let dtype = column.field.ty.dtype;
    let splits = column.splits.iter().take(COLOURS).map(|split| &split.profile);
    match &column.overall.profile.elements {
        Elements::Numbers(all) => {
            let parts = splits.filter_map(Profile::numbers).map(|part| &part.distribution);
            histogram(f, &all.distribution, parts, dtype)
        }
        Elements::Tokens(all) if dtype.is_integer() && is_complete(all) => {
            let parts: Vec<_> = splits.filter_map(Profile::tokens).map(ids).collect();
            histogram(f, &ids(all), parts.iter(), dtype)
        }
        Elements::Tokens(_) => {
            commonest(f, &splits.filter_map(Profile::tokens).collect::<Vec<_>>())
        }
    }
}

fn is_complete(tokens: &Tokens) -> bool {
    tokens.top.len() as u64 == tokens.distinct.count
}

fn ids(tokens: &Tokens) -> Distribution {
    let id = |top: &TopValue| Some((str::from_utf8(&top.key).ok()?.parse().ok()?, top.count));
    let mut ids: Vec<(i64, u64)> = tokens.top.iter().filter_map(id).collect();
    ids.sort_unstable();
    Distribution::new(ids.into_iter().map(|(id, count)| (id as f64, count)))
}

fn nothing(f: &mut Formatter<'_>) -> fmt::Result {
    f.write_str("<p class=nothing>No values to draw</p>")
}

fn histogram<'a>(
    f: &mut Formatter<'_>,
    all: &Distribution,
    parts: impl Iterator<Item = &'a Distribution>,
    dtype: DType,
) -> fmt::Result {
    let Some(bins) = Bins::of(all, dtype) else { return nothing(f) };
    let parts: Vec<Vec<f64>> = parts.map(|part| bins.shares(part)).collect();
    let tallest = parts.iter().flatten().copied().fold(0.0, f64::max);
    // A tail has one bin, and a gap before the others.
    let (overall, last) = (bins.shares(all), bins.count + 1);
    let [before, after] = [0, last].map(|tail| if overall[tail] > 0.0 { 2.0 } else { 0.0 });
    let slot = WIDTH / (before + bins.count as f64 + after);
    let bar = (0.84 * slot / parts.len() as f64).min(WIDEST_BAR);

    let tails =
        if before + after > 0.0 { "<span>pale: the rest of a long tail</span>" } else { "" };
    write!(f, "<p class=scale><span>{}</span>{tails}</p>", percent(tallest))?;
    write!(
        f,
        "<svg viewBox=\"0 0 {WIDTH} {HEIGHT}\" preserveAspectRatio=none stroke-width={bar:.1} \
         role=img aria-label=histogram>"
    )?;
    for (split, shares) in parts.iter().enumerate() {
        let offset = (split as f64 - (parts.len() - 1) as f64 / 2.0) * bar;
        let stroke = |slots: f64, share: f64| match share {
            0.0 => String::new(),
            _ => {
                let height = (HEIGHT * share / tallest).max(1.0);
                format!("M{:.0} {HEIGHT}v-{height:.0}", (slots + 0.5) * slot + offset)
            }
        };
        let inner: String =
            (0..bins.count).map(|k| stroke(before + k as f64, shares[k + 1])).collect();
        write!(f, "<path class=s{split} d=\"{inner}\"/>")?;
        let outer = stroke(0.0, shares[0]) + &stroke(before + last as f64, shares[last]);
        if !outer.is_empty() {
            write!(f, "<path class=\"s{split} tail\" d=\"{outer}\"/>")?;
        }
    }
    f.write_str("</svg><p class=axis>")?;
    let label = |k: usize| match dtype {
        DType::Bool => (bins.edge(k) != 0.0).to_string(),
        _ => figures::value(bins.edge(k), dtype, bins.width),
    };
    let longest =
        [0, 1, bins.count].map(|k| label(k).chars().count()).into_iter().max().unwrap_or(0);
    for k in bins.ticks((40 / (longest + 2)).clamp(2, 12)) {
        let slots = before + k as f64 + if bins.is_discrete { 0.5 } else { 0.0 };
        let left = 100.0 * slots * slot / WIDTH;
        // A long label near an end is pushed inward, to stay within the chart.
        let shift = if longest > 6 && !(15.0..85.0).contains(&left) { left } else { 50.0 };
        write!(f, "<i style=\"left:{left:.1}%;translate:-{shift:.0}%\">{}</i>", label(k))?;
    }
    f.write_str("</p>")
}

/// The tokens that take the largest share of any split, so that one which is new stands out.
fn commonest(f: &mut Formatter<'_>, parts: &[&Tokens]) -> fmt::Result {
    let share = |part: &Tokens, key: &[u8]| {
        let count = part.top.iter().find(|top| top.key == key).map_or(0, |top| top.count);
        count as f64 / part.count.max(1) as f64
    };
    let leaders = parts.iter().flat_map(|part| part.top.iter().take(SHOWN_TOKENS));
    let mut rows: Vec<(&[u8], Vec<f64>)> = leaders
        .map(|top| (&top.key[..], parts.iter().map(|p| share(p, &top.key)).collect()))
        .collect();
    let largest = |shares: &[f64]| shares.iter().copied().fold(0.0, f64::max);
    rows.sort_by(|a, b| largest(&b.1).total_cmp(&largest(&a.1)).then(b.0.cmp(a.0)));
    rows.dedup_by_key(|(key, _)| *key);
    rows.truncate(SHOWN_TOKENS);
    let Some(longest) = rows.first().map(|(_, shares)| largest(shares)) else { return nothing(f) };

    f.write_str("<div class=top>")?;
    for (key, shares) in &rows {
        write!(f, "{}<span>", token(key))?;
        for (split, share) in shares.iter().enumerate() {
            write!(f, "<i class=s{split} style=\"width:{:.1}%\"></i>", 100.0 * share / longest)?;
        }
        write!(f, "</span><small>{}</small>", percent(largest(shares)))?;
    }
    f.write_str("</div>")
}

fn token(bytes: &[u8]) -> String {
    if bytes.is_empty() {
        return "<em>empty</em>".to_owned();
    }
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text += &chunk.invalid().escape_ascii().to_string();
    }
    if let Some((cut, _)) = text.char_indices().nth(SHOWN_CHARACTERS) {
        text.replace_range(cut.., "\u{2026}");
    }
    format!("<bdi title=\"{0}\">{0}</bdi>", Text(&text))
}
