//! Replacing what a regular expression matches.

use regex_automata::Input;
use regex_automata::meta::Regex;
use serde::{Deserialize, Serialize};

use super::each_string::{rewrite, text_type};
use super::{Encoding, re2};
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise;
use crate::{DType, Expr, Result, Room, Type, bail, quoted};

/// Replaces every match of `pattern`, in RE2's syntax, or with `all` unset the first.
///
/// In `rewrite`, `\0` is the match, `\1` to `\9` are its groups and `\\` is a backslash. A pattern
/// with `\C` or `\B` can match inside a character, and so gives `bytes`.
pub fn regex_replace(x: &Expr, pattern: &str, rewrite: &str, all: bool) -> Result<Expr> {
    let (pattern, rewrite) = (pattern.to_owned(), rewrite.to_owned());
    elementwise::apply(RegexReplace { pattern, rewrite, all }, &[x])
}

#[derive(Debug, Serialize, Deserialize)]
struct RegexReplace {
    pattern: String,
    rewrite: String,
    all: bool,
}

#[typetag::serde(name = "regex_replace")]
impl Operator for RegexReplace {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?;
        let ty = text_type("regex_replace", x)?;
        self.compile()?;
        let cuts_characters = [r"\C", r"\B"].iter().any(|escape| self.pattern.contains(escape));
        Ok(ty.with_dtype(if cuts_characters { DType::Bytes } else { ty.dtype }))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        let replacer = self.compile()?;
        kernel(move |inputs, out| {
            let room = out.room;
            rewrite(inputs[0], out, |text, out| replacer.write(text, room, out))
        })
    }
}

enum Piece {
    Text(String),
    Group(usize),
}

struct Replacer {
    regex: Regex,
    pieces: Vec<Piece>,
    /// Two for each group up to the last one used. With only the match's own, no group is traced.
    slot_count: usize,
    all: bool,
}

impl RegexReplace {
    fn compile(&self) -> Result<Replacer> {
        let regex = re2::compile(&self.pattern)?;
        let shown = quoted(self.rewrite.as_bytes());
        let (mut pieces, mut last_group, mut rest) = (Vec::new(), 0, self.rewrite.as_str());
        while let Some((text, escaped)) = rest.split_once('\\') {
            pieces.push(Piece::Text(text.to_owned()));
            pieces.push(match escaped.bytes().next() {
                Some(b'\\') => Piece::Text("\\".to_owned()),
                Some(digit @ b'0'..=b'9') => {
                    let group = usize::from(digit - b'0');
                    last_group = last_group.max(group);
                    Piece::Group(group)
                }
                _ => bail!(Graph, "in {shown}, a backslash must come before a digit or another"),
            });
            rest = &escaped[1..];
        }
        pieces.push(Piece::Text(rest.to_owned()));
        if last_group >= regex.captures_len() {
            bail!(Graph, "{shown} refers to group {last_group}, which the pattern does not have");
        }
        Ok(Replacer { regex, pieces, slot_count: 2 * (last_group + 1), all: self.all })
    }
}

impl Replacer {
    /// Stops once `out` has outgrown `room`, for which the kernel's caller refuses it.
    fn write(&self, text: &[u8], room: Room, out: &mut Vec<u8>) {
        let mut slots = [None; 20];
        let slots = &mut slots[..self.slot_count];
        let (mut from, mut copied, mut last_end) = (0, 0, None);
        while from <= text.len()
            && self.regex.search_slots(&Input::new(text).range(from..), slots).is_some()
        {
            let group =
                |number: usize| Some(slots[2 * number]?.get()..slots[2 * number + 1]?.get());
            let found = group(0).expect("a match has both its ends");
            // An empty match right after another does not count: the search moves on a character.
            if last_end == Some(found.end) {
                let next = (from < text.len()).then(|| Encoding::Utf8.read(&text[from..]).0);
                from += next.flatten().map_or(1, char::len_utf8);
                continue;
            }
            out.extend_from_slice(&text[copied..found.start]);
            for piece in &self.pieces {
                if out.len() > room.bytes() {
                    return;
                }
                out.extend_from_slice(match piece {
                    Piece::Text(piece) => piece.as_bytes(),
                    Piece::Group(number) => &text[group(*number).unwrap_or_default()],
                });
            }
            (from, copied, last_end) = (found.end, found.end, Some(found.end));
            if !self.all {
                break;
            }
        }
        out.extend_from_slice(&text[copied..]);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn rewrites_as_re2_does() {
        let mut table = Table::default();
        let x = table.column("string?", json!(["abbcé", "", null]));
        table.check(regex_replace(&x, "b*", "-", true), json!(["-a-c-é-", "-", null]));
        table.check(regex_replace(&x, "b", "$0", false), json!(["a$0bcé", "", null]));
        table.check(regex_replace(&x, r"^.|\W", "", true), json!(["bbc", "", null]));
        let swapped = regex_replace(&x, "(a)(x)?(b+?)", r"\3\2\1\\\0", true);
        table.check(swapped, json!([r"ba\abbcé", "", null]));
        assert_eq!(regex_replace(&x, r"\B", "-", true).unwrap().dtype(), DType::Bytes);
    }

    #[test]
    fn refuses_a_rewrite_that_re2_would_silently_drop() {
        let mut table = Table::default();
        let x = table.column("string", json!(["a"]));
        table.check_error(regex_replace(&x, "(a)", r"\2", true), "refers to group 2");
        table.check_error(regex_replace(&x, "a", r"\n", true), "a backslash must come before");
    }
}
