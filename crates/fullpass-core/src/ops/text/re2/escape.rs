//! Single characters, plain or escaped.

use super::parser::{Parsed, Parser};

impl Parser<'_> {
    /// Takes one character, which may be written as an escape.
    pub(super) fn character(&mut self) -> Parsed<char> {
        let start = self.rest;
        if !self.skip("\\") {
            return self.take().ok_or_else(|| "a [ is never closed".into());
        }
        self.escape().ok_or_else(|| match &start[..start.len() - self.rest.len()] {
            escape if matches!(escape.as_bytes(), [_, b'1'..=b'9']) => {
                format!("there are no backreferences such as {escape}")
            }
            escape => format!("there is no escape {escape}"),
        })
    }

    fn escape(&mut self) -> Option<char> {
        let octal_digits =
            self.rest.bytes().take(3).take_while(|b| matches!(b, b'0'..=b'7')).count();
        if octal_digits > 1 || self.rest.starts_with('0') {
            return self.code_point(octal_digits, 8);
        }
        match self.take()? {
            'x' if self.skip("{") => {
                self.code_point(self.rest.find('}')?, 16).filter(|_| self.skip("}"))
            }
            'x' => self.code_point(2, 16),
            'a' => Some('\x07'),
            'f' => Some('\x0C'),
            'n' => Some('\n'),
            'r' => Some('\r'),
            't' => Some('\t'),
            'v' => Some('\x0B'),
            other => (other.is_ascii() && !other.is_ascii_alphanumeric()).then_some(other),
        }
    }

    fn code_point(&mut self, length: usize, radix: u32) -> Option<char> {
        let digits = self.rest.get(..length).filter(|digits| !digits.starts_with('+'))?;
        self.rest = &self.rest[length..];
        char::from_u32(u32::from_str_radix(digits, radix).ok()?)
    }
}
