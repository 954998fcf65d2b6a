//! `report.html`: one page with no scripts, which needs nothing else.

mod attention;
mod bins;
mod chart;
mod figures;
mod panel;

use std::cmp::Reverse;
use std::fmt::{self, Formatter};

use super::drift::Drift;
use super::findings::{Role, Severity};
use super::{Column, Statistics};
use crate::html::{Text, code};
use attention::Item;
use figures::{count, counted, percent};

const HEAD: &str = include_str!("head.html");
const FOOT: &str = include_str!("foot.html");

/// The raw columns that are drawn beside an output. Any more are only named.
const DRAWN_SOURCES: usize = 2;

/// A longer table of contents starts folded.
const UNFOLDED_CARDS: usize = 60;

pub struct Report<'a> {
    statistics: &'a Statistics,
    items: Vec<Item<'a>>,
    /// One for each output, and then for each raw column that none of those draws.
    cards: Vec<Card<'a>>,
    /// For each raw column, the first card that draws it.
    card_of_raw: Vec<usize>,
}

/// An output and the raw columns before it, or a raw column alone.
struct Card<'a> {
    column: &'a Column,
    sources: Vec<&'a Column>,
    /// Positions among the report's items, rising.
    items: Vec<usize>,
}

impl<'a> Report<'a> {
    pub fn new(statistics: &'a Statistics) -> Self {
        let Statistics { raw, outputs, .. } = statistics;
        let (mut cards, mut drawn_in) = (Vec::new(), vec![Vec::new(); raw.len()]);
        for column in outputs {
            let drawn = &column.sources[..column.sources.len().min(DRAWN_SOURCES)];
            drawn.iter().for_each(|&source| drawn_in[source].push(cards.len()));
            let sources = drawn.iter().map(|&source| &raw[source]).collect();
            cards.push(Card { column, sources, items: Vec::new() });
        }
        for (column, drawn_in) in raw.iter().zip(&mut drawn_in).filter(|(_, at)| at.is_empty()) {
            drawn_in.push(cards.len());
            cards.push(Card { column, sources: Vec::new(), items: Vec::new() });
        }
        let items = attention::items(statistics);
        for (at, item) in items.iter().enumerate() {
            match item.column.role {
                Role::Output => cards[item.position].items.push(at),
                _ => drawn_in[item.position].iter().for_each(|&card| cards[card].items.push(at)),
            }
        }
        let card_of_raw = drawn_in.iter().map(|cards| cards[0]).collect();
        Self { statistics, items, cards, card_of_raw }
    }

    fn header(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Statistics { splits, raw, outputs } = self.statistics;
        let [before, after] = [raw, outputs].map(|columns| Statistics::rows(columns, None));
        write!(
            f,
            "<header><h1>Before and after the transform</h1><p>{} of {} became {} of {}.</p>\
             </header><nav>",
            counted(before, "row"),
            counted(raw.len() as u64, "raw column"),
            counted(after, "row"),
            counted(outputs.len() as u64, "output"),
        )?;
        for at in 0..splits.len() {
            let rows = counted(Statistics::rows(raw, Some(at)), "row");
            write!(f, "<span>{} <small>{rows}</small></span>", split_label(splits, at))?;
        }
        f.write_str("</nav>")
    }

    fn severity(&self, card: &Card<'_>) -> Option<Severity> {
        card.items.first().map(|&at| self.items[at].severity)
    }

    fn contents(&self, f: &mut Formatter<'_>, order: &[usize]) -> fmt::Result {
        let open = if order.len() <= UNFOLDED_CARDS { " open" } else { "" };
        write!(
            f,
            "<h2>At a glance</h2><details{open}><summary>{}</summary><div class=scroll>\
             <table class=contents><tr><th>name<th>type<th>missing<th>out of vocabulary",
            counted(order.len() as u64, "column")
        )?;
        let has_drift = self.statistics.splits.len() > 1;
        f.write_str(if has_drift { "<th>drift" } else { "" })?;
        for &at in order {
            let Card { column, sources, .. } = &self.cards[at];
            let mark = self.severity(&self.cards[at]).map_or("", attention::class);
            write!(
                f,
                "<tr><th class=\"{mark}\"><a href=#f{at}>{}</a>{}<td>{}<td>{}<td>{}",
                code(&column.field.name),
                remark(column),
                column.field.ty,
                column.overall.profile.missing_share().map(percent).unwrap_or_default(),
                column.overall.unknown.map(percent).unwrap_or_default(),
            )?;
            if has_drift {
                // Either side counts, since one-hot marks look alike whatever they stand for.
                let drifts = sources.iter().chain([column]).filter_map(|side| side.largest_drift());
                write!(f, "<td>{}", Drift::largest(drifts).map(meter).unwrap_or_default())?;
            }
        }
        f.write_str("</table></div></details>")
    }

    fn card(&self, f: &mut Formatter<'_>, at: usize) -> fmt::Result {
        let (Card { column, sources, items }, splits) = (&self.cards[at], &self.statistics.splits);
        write!(f, "\n<article id=f{at}><h3>{}{}</h3>", code(&column.field.name), remark(column))?;
        if !items.is_empty() {
            f.write_str("<ul class=findings>")?;
            for item in items.iter().map(|&at| &self.items[at]) {
                item.write(f, &code(&item.column.field.name), splits)?;
            }
            f.write_str("</ul>")?;
        }
        f.write_str("<div class=sides>")?;
        if !sources.is_empty() {
            f.write_str("<div>")?;
            sources.iter().try_for_each(|source| panel::write(f, "Before", source, splits))?;
            if let more @ 1.. = column.sources.len() - sources.len() {
                write!(f, "<p class=more>and {} more raw columns</p>", count(more as u64))?;
            }
            f.write_str("</div>")?;
        }
        let side = if column.role == Role::Output { "After" } else { "Before" };
        panel::write(f, side, column, splits)?;
        f.write_str("</div></article>")
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(HEAD)?;
        self.header(f)?;
        attention::write(f, &self.items, &self.statistics.splits, |item| match item.column.role {
            Role::Output => item.position,
            _ => self.card_of_raw[item.position],
        })?;
        // A note is no reason to leave the function's own order.
        let mut order: Vec<usize> = (0..self.cards.len()).collect();
        order.sort_by_key(|&at| Reverse(self.severity(&self.cards[at]).max(Some(Severity::Note))));
        self.contents(f, &order)?;
        f.write_str("<h2>Column by column</h2>")?;
        order.iter().try_for_each(|&at| self.card(f, at))?;
        f.write_str(FOOT)
    }
}

fn remark(column: &Column) -> &'static str {
    match column.role {
        Role::Unread => " <small>raw, not used</small>",
        Role::Input => " <small>raw</small>",
        Role::Output => "",
    }
}

/// A split's name, with the colour of its bars if it has any.
fn split_label(splits: &[String], at: usize) -> String {
    let colour = if at < chart::COLOURS { format!("<i class=s{at}></i>") } else { String::new() };
    format!("{colour}{}", Text(&splits[at]))
}

fn meter(drift: Drift) -> String {
    let class = if drift.is_notable() { "\"meter high\"" } else { "meter" };
    format!("<i class={class} style=\"--share:{:.0}%\"></i>{:.2}", 100.0 * drift.size, drift.size)
}
