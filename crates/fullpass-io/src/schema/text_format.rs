//! A reader of protobuf's text format that needs no message definitions.

use fullpass_core::{Error, Result, quoted};

use super::message::{Content, Entry, Message, at_line};

/// Deeper than any schema, and shallow enough for any thread's stack.
const MAX_NESTING: usize = 64;

/// Reads a whole text as the fields of one message.
pub(super) fn parse(text: &[u8]) -> Result<Message> {
    let rest = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    Parser { rest, line: 1 }.fields(None, 0)
}

struct Parser<'a> {
    rest: &'a [u8],
    line: usize,
}

impl<'a> Parser<'a> {
    /// Reads fields up to the bracket `close`, or without one to the end of the text.
    fn fields(&mut self, close: Option<u8>, depth: usize) -> Result<Message> {
        let (mut message, opened) = (Message::default(), self.line);
        if depth > MAX_NESTING {
            return Err(at_line(opened, format_args!("messages nest over {MAX_NESTING} deep")));
        }
        while self.peek() != close {
            if self.rest.is_empty() {
                return Err(at_line(opened, "the message that opens here is never closed"));
            }
            self.field(&mut message, depth)?;
            let _ = self.accept(b',') || self.accept(b';');
        }
        self.next_byte();
        Ok(message)
    }

    fn field(&mut self, message: &mut Message, depth: usize) -> Result<()> {
        let name = self.name()?;
        self.accept(b':');
        let mut read_value = |parser: &mut Self| -> Result<()> {
            let line = parser.line;
            let content = parser.content(&name, depth)?;
            message.entries.push(Entry { name: name.clone(), content, line });
            Ok(())
        };
        if !self.accept(b'[') {
            return read_value(self);
        }
        while !self.accept(b']') {
            read_value(self)?;
            if !self.accept(b',') && self.peek() != Some(b']') {
                return Err(self.expected("',' or ']'"));
            }
        }
        Ok(())
    }

    /// A field's name, or in square brackets that of an extension or of an `Any`'s type.
    fn name(&mut self) -> Result<String> {
        if !self.accept(b'[') {
            let is_name = self.peek().is_some_and(|b| b.is_ascii_alphabetic() || b == b'_');
            return if is_name { Ok(self.word(b"_")) } else { Err(self.expected("a field name")) };
        }
        let name = self.word(b"_./-");
        if name.is_empty() || !self.accept(b']') {
            return Err(self.expected("a type name and ']'"));
        }
        Ok(format!("[{name}]"))
    }

    fn content(&mut self, name: &str, depth: usize) -> Result<Content> {
        for [open, close] in [*b"{}", *b"<>"] {
            if self.accept(open) {
                return Ok(self.fields(Some(close), depth + 1)?.into());
            }
        }
        if let Some(b'"' | b'\'') = self.peek() {
            let mut bytes = Vec::new();
            while let Some(quote @ (b'"' | b'\'')) = self.peek() {
                self.string(quote, &mut bytes)?;
            }
            return Ok(Content::Bytes(bytes));
        }
        let sign = if self.accept(b'-') { "-" } else { "" };
        match self.word(b"_.+-") {
            word if word.is_empty() => Err(self.expected(&format!("a value for '{name}'"))),
            word => Ok(Content::Word(format!("{sign}{word}"))),
        }
    }

    fn string(&mut self, quote: u8, bytes: &mut Vec<u8>) -> Result<()> {
        self.next_byte();
        loop {
            match self.next_byte() {
                None | Some(b'\n') => return Err(at_line(self.line, "a string is never closed")),
                Some(byte) if byte == quote => return Ok(()),
                Some(b'\\') => {
                    self.escape(bytes).ok_or_else(|| at_line(self.line, "an invalid escape"))?;
                }
                Some(byte) => bytes.push(byte),
            }
        }
    }

    fn escape(&mut self, bytes: &mut Vec<u8>) -> Option<()> {
        let byte = match self.digits(8, 3) {
            Some(code) => code.try_into().ok()?,
            None => match self.next_byte()? {
                b'a' => 0x07,
                b'b' => 0x08,
                b't' => b'\t',
                b'n' => b'\n',
                b'v' => 0x0b,
                b'f' => 0x0c,
                b'r' => b'\r',
                b'x' | b'X' => self.digits(16, 2)?.try_into().ok()?,
                letter @ (b'u' | b'U') => {
                    let code = self.digits(16, if letter == b'u' { 4 } else { 8 })?;
                    bytes.extend(char::from_u32(code)?.encode_utf8(&mut [0; 4]).bytes());
                    return Some(());
                }
                itself @ (b'\\' | b'\'' | b'"' | b'?') => itself,
                _ => return None,
            },
        };
        bytes.push(byte);
        Some(())
    }

    /// The number spelled by the next one to `most` digits.
    fn digits(&mut self, radix: u32, most: usize) -> Option<u32> {
        let digits = self.take_while(most, |byte| char::from(byte).is_digit(radix));
        u32::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()
    }

    /// The next run of letters, digits and `symbols`.
    fn word(&mut self, symbols: &[u8]) -> String {
        self.peek();
        let is_part = |byte: u8| byte.is_ascii_alphanumeric() || symbols.contains(&byte);
        String::from_utf8_lossy(self.take_while(usize::MAX, is_part)).into_owned()
    }

    fn take_while(&mut self, most: usize, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let length = self.rest.iter().take(most).take_while(|&&byte| wanted(byte)).count();
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn next_byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn accept(&mut self, byte: u8) -> bool {
        self.peek() == Some(byte) && self.next_byte().is_some()
    }

    /// Skips white space and comments, and shows the byte after them.
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.rest.first()? {
                b'#' => {
                    self.take_while(usize::MAX, |byte| byte != b'\n');
                }
                byte if byte.is_ascii_whitespace() => {
                    self.line += usize::from(byte == b'\n');
                    self.next_byte();
                }
                byte => return Some(byte),
            }
        }
    }

    fn expected(&mut self, what: &str) -> Error {
        let found = match self.take_while(20, |byte| !byte.is_ascii_whitespace()) {
            [] => "the end of the text".to_owned(),
            token => quoted(token),
        };
        at_line(self.line, format_args!("expected {what}, but found {found}"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn every_spelling_means_the_same() {
        let plain = "a {\n  b: 1\n  b: -2.5e-3\n  c: \"x\\\"ö\\012\"\n}\n\
                     [type.example/x.Y] {\n  d {\n  }\n}\n";
        let fancy = "\u{feff}# a comment\r\na: < b: [1, - 2.5e-3]; none: [], # more\r\n\
                     c: 'x\"' \"\\xc3\\266\" '\\n' >, [type.example/x.Y] { d [{}] }";
        let message = parse(plain.as_bytes()).unwrap();
        assert_eq!(parse(fancy.as_bytes()).unwrap(), message);
        assert_eq!(message.to_string(), plain);
        assert_eq!(parse(br#"c: "\u00f6""#).unwrap(), parse("c: 'ö'".as_bytes()).unwrap());
    }

    #[test]
    fn reads_numbers_as_protobuf_does() {
        let message = parse(b"i: [0, 017, -0x1F, -9223372036854775808] f: [1, .5f, -inf]").unwrap();
        assert_eq!(message.each("i", Entry::integer).unwrap(), [0, 15, -31, i64::MIN]);
        assert_eq!(message.each("f", Entry::float).unwrap(), [1.0, 0.5, f64::NEG_INFINITY]);
    }

    #[test]
    fn errors_name_the_line() {
        for (text, message) in [
            ("\na {\n b: 1", "line 2: the message that opens here is never closed"),
            ("a {\n>", "line 2: expected a field name, but found \">\""),
            ("a: 'x\n'", "line 1: a string is never closed"),
            ("a: '\\400'", "line 1: an invalid escape"),
            ("a: [1 2]", "line 1: expected ',' or ']', but found \"2]\""),
            ("a:", "line 1: expected a value for 'a', but found the end of the text"),
            (&"a {".repeat(100_000), "line 1: messages nest over 64 deep"),
        ] {
            assert_eq!(parse(text.as_bytes()).unwrap_err().message(), message);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn what_parses_survives_being_written(text in r#"(a|7|[ :,'"\\{}<>\[\]#\n-]|ö){0,12}"#) {
            if let Ok(message) = parse(text.as_bytes()) {
                prop_assert_eq!(parse(message.to_string().as_bytes()).unwrap(), message);
            }
        }
    }
}
