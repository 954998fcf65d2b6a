//! Putting a user's text into a page.

use std::fmt::{self, Write};

/// Displays as the same text in HTML, within an element or a quoted attribute. Characters that
/// would be invisible, or would reorder their neighbours, are spelled out.
pub struct Text<'a>(pub &'a str);

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            '\'' => f.write_str("&#39;"),
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                write!(f, "{}", c.escape_default())
            }
            c if c.is_control() => write!(f, "{}", c.escape_default()),
            c => f.write_char(c),
        })
    }
}

/// A column's name, set apart from the words around it.
pub fn code(name: &str) -> String {
    format!("<code>{}</code>", Text(name))
}
