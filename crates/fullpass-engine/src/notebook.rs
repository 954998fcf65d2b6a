//! A fitted transform as a notebook shows it.

use std::fmt::{self, Write};

use fullpass_core::FittedTransform;

use crate::html::{Text, code};

/// A notebook keeps every output in its file, so each table stops here.
const SHOWN_ROWS: usize = 50;

/// A summary of `transform` in HTML: its outputs, and what each analyzer found.
pub fn summary_html(transform: &FittedTransform) -> String {
    let explanation = transform.explain();
    let outputs = transform.outputs().iter().zip(transform.sources()).map(|(output, sources)| {
        let ids = output.ids.map(|[min, max]| format!("{min} to {max}"));
        [
            code(&output.field.name),
            output.field.ty.to_string(),
            names(&sources),
            ids.unwrap_or_default(),
        ]
    });
    let analyzers = (1..).zip(&explanation.passes).flat_map(|(number, pass)| {
        pass.analyzers.iter().map(move |analyzer| {
            let results: Vec<_> = analyzer.results.iter().map(|r| Text(r).to_string()).collect();
            let name = Text(&analyzer.name).to_string();
            [format!("{number}"), name, names(&analyzer.columns), results.join("<br>")]
        })
    });
    let (inputs, passes) = (transform.inputs().len(), explanation.passes.len());
    format!(
        "<div><p><b>FittedTransform</b> &middot; inputs: {inputs} &middot; outputs: {} &middot; \
         passes: {passes}</p>{}{}</div>",
        transform.outputs().len(),
        table(["output", "type", "from", "ids"], outputs.collect()),
        table(["pass", "analyzer", "of", "found"], analyzers.collect()),
    )
}

fn names(columns: &[String]) -> String {
    const SHOWN: usize = 6;
    let mut shown: Vec<_> = columns.iter().take(SHOWN).map(|name| code(name)).collect();
    shown.extend((columns.len() > SHOWN).then(|| format!("and {} more", columns.len() - SHOWN)));
    shown.join(", ")
}

fn table(headings: [&str; 4], rows: Vec<[String; 4]>) -> impl fmt::Display {
    // Notebooks align cells to the right, and some drop style sheets.
    let cell = |tag: &str, html: &str| format!("<{tag} style=\"text-align:left\">{html}</{tag}>");
    fmt::from_fn(move |f| {
        if rows.is_empty() {
            return Ok(());
        }
        write!(f, "<table><tr>{}</tr>", headings.map(|heading| cell("th", heading)).concat())?;
        for row in rows.iter().take(SHOWN_ROWS) {
            write!(f, "<tr>{}</tr>", row.each_ref().map(|html| cell("td", html)).concat())?;
        }
        f.write_str("</table>")?;
        if let Some(more @ 1..) = rows.len().checked_sub(SHOWN_ROWS) {
            write!(f, "<p>and {more} more, which <code>explain()</code> lists</p>")?;
        }
        f.write_char('\n')
    })
}
