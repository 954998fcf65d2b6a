//! Lower and upper case.

use serde::{Deserialize, Serialize};

use super::characters::{Alphabet, write_character};
use super::each_string::{rewrite, text_type};
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise::{self, begin};
use crate::{Expr, Result, Type};

/// Each string in lower case. By Unicode's rules, invalid UTF-8 becomes U+FFFD.
pub fn lower(x: &Expr, alphabet: Alphabet) -> Result<Expr> {
    elementwise::apply(ChangeCase { case: Case::Lower, alphabet }, &[x])
}

/// Each string in upper case. By Unicode's rules, invalid UTF-8 becomes U+FFFD.
pub fn upper(x: &Expr, alphabet: Alphabet) -> Result<Expr> {
    elementwise::apply(ChangeCase { case: Case::Upper, alphabet }, &[x])
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Case {
    Lower,
    Upper,
}

#[derive(Debug, Serialize, Deserialize)]
struct ChangeCase {
    case: Case,
    alphabet: Alphabet,
}

#[typetag::serde(name = "change_case")]
impl Operator for ChangeCase {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?;
        text_type("changing case", x).cloned()
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        match self.case {
            Case::Lower => change(self.alphabet, |byte| byte.to_ascii_lowercase(), write_lower),
            Case::Upper => change(self.alphabet, |byte| byte.to_ascii_uppercase(), write_upper),
        }
    }
}

fn change(
    alphabet: Alphabet,
    ascii: impl Fn(u8) -> u8 + Copy + Send + Sync + 'static,
    unicode: fn(&str, &mut Vec<u8>),
) -> Result<Kernel> {
    kernel(move |inputs, out| {
        let strings = inputs[0].strings();
        if alphabet == Alphabet::Ascii || strings.parts().1.is_ascii() {
            begin(inputs, out)?;
            out.strings_mut().map_bytes_from(strings, ascii);
            return Ok(());
        }
        rewrite(inputs[0], out, |text, out| match text.is_ascii() {
            true => out.extend(text.iter().map(|&byte| ascii(byte))),
            false => text.utf8_chunks().for_each(|chunk| {
                unicode(chunk.valid(), out);
                if !chunk.invalid().is_empty() {
                    write_character(char::REPLACEMENT_CHARACTER, out);
                }
            }),
        })
    })
}

fn write_lower(text: &str, out: &mut Vec<u8>) {
    // Only sigma's lower case depends on its neighbours, which costs a string of its own.
    if text.contains('Σ') {
        out.extend_from_slice(text.to_lowercase().as_bytes());
    } else {
        text.chars().flat_map(char::to_lowercase).for_each(|lower| write_character(lower, out));
    }
}

fn write_upper(text: &str, out: &mut Vec<u8>) {
    text.chars().flat_map(char::to_uppercase).for_each(|upper| write_character(upper, out));
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn follows_the_chosen_alphabet() {
        let mut table = Table::default();
        let x = table.column("string?", json!(["aB", "Éß", "ΣΑΣ", null]));
        table.check(lower(&x, Alphabet::Ascii), json!(["ab", "Éß", "ΣΑΣ", null]));
        table.check(lower(&x, Alphabet::Unicode), json!(["ab", "éß", "σας", null]));
        table.check(upper(&x, Alphabet::Unicode), json!(["AB", "ÉSS", "ΣΑΣ", null]));
        let number = table.column("int64", json!([1, 2, 3, 4]));
        table.check_error(upper(&number, Alphabet::Ascii), "needs strings, not int64");
    }
}
