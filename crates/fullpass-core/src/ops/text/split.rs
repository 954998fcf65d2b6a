//! Cutting strings into lists of tokens.

use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};

use super::characters::{Alphabet, Unit, is_ascii_space};
use super::each_string::{expand, list_of_each, text_type};
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::lists::require_plain;
use crate::{DType, Expr, Result, Strings, Type, bail};

/// Where [`split`] cuts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Delimiter {
    /// At runs of white space, giving no empty token.
    #[default]
    Whitespace,
    /// At runs of ASCII white space. As in TensorFlow, what is left once the limit on splits is
    /// reached is a token even if it is empty.
    AsciiWhitespace,
    /// At each occurrence of this text, which cannot be empty.
    Text(String),
    /// At each of the bytes of this text. An empty string has no tokens.
    AnyByte {
        /// The bytes to cut at.
        of: String,
        /// Whether to leave out empty tokens.
        skip_empty: bool,
    },
    /// After every character or byte.
    Every(Unit),
}

/// How [`split`] cuts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SplitOptions {
    /// Where to cut.
    pub delimiter: Delimiter,
    /// The most cuts to make at white space or text, from the left.
    pub max_splits: Option<usize>,
}

/// The tokens of each string, along a new last axis.
pub fn split(x: &Expr, options: &SplitOptions) -> Result<Expr> {
    require_plain(x, "split")?;
    Expr::apply(Split(options.clone()), &[x])
}

#[derive(Debug, Serialize, Deserialize)]
struct Split(SplitOptions);

#[typetag::serde(name = "split")]
impl Operator for Split {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?;
        let ty = list_of_each(text_type("split", x)?);
        match &self.0.delimiter {
            Delimiter::Text(text) if text.is_empty() => bail!(Graph, "the separator is empty"),
            Delimiter::AnyByte { .. } | Delimiter::Every(_) if self.0.max_splits.is_some() => {
                bail!(Graph, "only splits at white space or at a separator can be limited")
            }
            Delimiter::AnyByte { of, .. } if !of.is_ascii() => Ok(ty.with_dtype(DType::Bytes)),
            Delimiter::Every(unit) => Ok(ty.with_dtype(unit.piece_dtype(ty.dtype))),
            _ => Ok(ty),
        }
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        let limit = self.0.max_splits;
        match self.0.delimiter.clone() {
            Delimiter::Whitespace => tokenize(move |text, out| match limit {
                None if text.is_ascii() => at_bytes(text, is_ascii_space, true, out),
                _ => at_whitespace(text, Alphabet::Unicode, limit, out),
            }),
            Delimiter::AsciiWhitespace => tokenize(move |text, out| match limit {
                None => at_bytes(text, is_ascii_space, true, out),
                Some(0) => out.push(text),
                Some(_) => at_whitespace(text, Alphabet::Ascii, limit, out),
            }),
            Delimiter::Text(separator) => match (separator.as_bytes(), limit) {
                (&[only], None) => {
                    tokenize(move |text, out| at_bytes(text, |byte| byte == only, false, out))
                }
                (separator, _) => {
                    let finder = Finder::new(separator).into_owned();
                    tokenize(move |text, out| at_text(text, &finder, limit, out))
                }
            },
            Delimiter::AnyByte { of, skip_empty } => {
                let cuts: [bool; 256] = std::array::from_fn(|b| of.as_bytes().contains(&(b as u8)));
                tokenize(move |text, out| {
                    let skip_empty = skip_empty || text.is_empty();
                    at_bytes(text, |byte| cuts[usize::from(byte)], skip_empty, out);
                })
            }
            Delimiter::Every(unit) => tokenize(move |mut text, out| {
                while let Some(length) = unit.forward(text, 1) {
                    out.push_prefix(text, length);
                    text = &text[length..];
                }
            }),
        }
    }
}

fn tokenize(cut: impl Fn(&[u8], &mut Strings) + Send + Sync + 'static) -> Result<Kernel> {
    kernel(move |inputs, out| {
        expand(inputs[0], out, |text, out| {
            cut(text, out.strings_mut());
            Ok(())
        })
    })
}

/// Tokens are too short for a search to pay, and a branch on each byte is mispredicted once a
/// token. So the cuts in a block are found all at once, as the bits of a word.
#[inline]
fn at_bytes(text: &[u8], is_cut: impl Fn(u8) -> bool, skip_empty: bool, out: &mut Strings) {
    let mut start = 0;
    let mut end_token = |end: usize| {
        if !(skip_empty && start == end) {
            out.push_prefix(&text[start..], end - start);
        }
        start = end + 1;
    };
    for (number, block) in text.chunks(64).enumerate() {
        let mut cuts = positions(block, &is_cut);
        while cuts != 0 {
            end_token(64 * number + cuts.trailing_zeros() as usize);
            cuts &= cuts - 1;
        }
    }
    end_token(text.len());
}

/// One bit for each of up to 64 bytes, set where `holds`.
#[inline]
fn positions(block: &[u8], holds: impl Fn(u8) -> bool) -> u64 {
    /// Multiplying by this gathers the low bit of each byte of a word in its top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut flags = [0_u8; 64];
    flags.iter_mut().zip(block).for_each(|(flag, &byte)| *flag = holds(byte).into());
    let words = flags.as_chunks().0.iter().rev();
    words.fold(0, |bits, &word| bits << 8 | u64::from_le_bytes(word).wrapping_mul(GATHER) >> 56)
}

fn at_whitespace(text: &[u8], alphabet: Alphabet, limit: Option<usize>, out: &mut Strings) {
    let mut rest = alphabet.trim_start(text);
    for _ in 0..limit.unwrap_or(usize::MAX) {
        if rest.is_empty() {
            return;
        }
        let end = (0..rest.len()).find(|&at| alphabet.leading_space(&rest[at..]).is_some());
        let length = end.unwrap_or(rest.len());
        out.push_prefix(rest, length);
        rest = alphabet.trim_start(&rest[length..]);
    }
    if !rest.is_empty() || alphabet == Alphabet::Ascii {
        out.push(rest);
    }
}

fn at_text(text: &[u8], separator: &Finder<'_>, limit: Option<usize>, out: &mut Strings) {
    let mut start = 0;
    for end in separator.find_iter(text).take(limit.unwrap_or(usize::MAX)) {
        out.push_prefix(&text[start..], end - start);
        start = end + separator.needle().len();
    }
    out.push(&text[start..]);
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;
    use crate::testing::{Table, literal};

    fn tokens(x: &Expr, delimiter: Json, max_splits: Option<usize>) -> Result<Expr> {
        split(
            x,
            &SplitOptions { delimiter: serde_json::from_value(delimiter).unwrap(), max_splits },
        )
    }

    #[test]
    fn cuts_at_white_space() {
        let mut table = Table::default();
        let x = table.column("string?", json!([" a \u{b}b\u{a0}c ", "one", "", null]));
        let unicode = |limit| tokens(&x, json!("whitespace"), limit);
        let ascii = |limit| tokens(&x, json!("ascii_whitespace"), limit);
        table.check(unicode(None), json!([["a", "b", "c"], ["one"], [], null]));
        table.check(unicode(Some(1)), json!([["a", "b\u{a0}c "], ["one"], [], null]));
        table.check(ascii(None), json!([["a", "b\u{a0}c"], ["one"], [], null]));
        table.check(ascii(Some(1)), json!([["a", "b\u{a0}c "], ["one", ""], [], null]));
    }

    #[test]
    fn cuts_at_text_at_bytes_and_everywhere() {
        let mut table = Table::default();
        let x = table.column("string", json!(["é,,,b;", ""]));
        let any = |skip: bool| json!({"any_byte": {"of": ";,", "skip_empty": skip}});
        table.check(tokens(&x, json!({"text": ","}), None), json!([["é", "", "", "b;"], [""]]));
        table.check(tokens(&x, json!({"text": ","}), Some(1)), json!([["é", ",,b;"], [""]]));
        table.check(tokens(&x, json!({"text": ",,"}), None), json!([["é", ",b;"], [""]]));
        table.check(tokens(&x, any(true), None), json!([["é", "b"], []]));
        table.check(tokens(&x, any(false), None), json!([["é", "", "", "b", ""], []]));
        let pair = literal(json!(["aé", ""]));
        table.check(tokens(&pair, json!({"every": "character"}), None), json!([["a", "é"], []]));
        assert_eq!(tokens(&x, json!({"every": "byte"}), None).unwrap().dtype(), DType::Bytes);
        table.check_error(tokens(&x, json!({"text": ""}), None), "separator is empty");
    }

    #[test]
    fn tokens_of_any_length_cross_the_edges_of_blocks() {
        let words: Vec<String> = (0..140).map(|length| "x".repeat(length % 70)).collect();
        let text = literal(json!(words.join(" ")));
        Table::default().check(tokens(&text, json!({"text": " "}), None), json!(words));
    }
}
