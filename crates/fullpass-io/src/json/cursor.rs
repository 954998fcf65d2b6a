//! JSON's grammar, with the `NaN` and `Infinity` that Python writes.
//!
//! Numbers and strings are only located, so those of columns that are not read cost little, and
//! a number is converted once, to its column's type.

use fullpass_core::{Error, Result, error, quoted};

use super::scalar::{Quoted, Scalar};

/// The start of a value.
pub(super) enum Token<'a> {
    Scalar(Scalar<'a>),
    List,
    Object,
}

/// A place in a text.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    text: &'a [u8],
    pub position: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, position: 0 }
    }

    /// Moves past white space, and gives the byte after it.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.get(self.position)? {
                b' ' | b'\n' | b'\r' | b'\t' => self.position += 1,
                byte => return Some(byte),
            }
        }
    }

    /// Moves past `word`, if it is next.
    #[inline]
    pub fn take(&mut self, word: &[u8]) -> bool {
        self.peek();
        let is_next = self.rest().starts_with(word);
        self.position += if is_next { word.len() } else { 0 };
        is_next
    }

    /// Takes a scalar, or the bracket that opens a list or an object.
    #[inline]
    pub fn token(&mut self) -> Result<Token<'a>> {
        Ok(Token::Scalar(match self.peek() {
            Some(b'"') => Scalar::Text(self.string()?),
            Some(b'0'..=b'9') => self.number()?,
            _ if self.take(b"null") => Scalar::Null,
            _ if self.take(b"true") => Scalar::Bool(true),
            _ if self.take(b"false") => Scalar::Bool(false),
            _ if self.take(b"[") => return Ok(Token::List),
            _ if self.take(b"{") => match self.base64() {
                Some(digits) => Scalar::Base64(digits),
                None => return Ok(Token::Object),
            },
            _ => self.number()?,
        }))
    }

    /// Whether the list or object that `close` ends has another item, after `count` of them.
    #[inline]
    pub fn has_item(&mut self, count: usize, close: u8) -> Result<bool> {
        match self.take(&[close]) {
            true => Ok(false),
            false if count == 0 || self.take(b",") => Ok(true),
            false => Err(self.unexpected(&format!("',' or '{}'", char::from(close)))),
        }
    }

    /// Takes a key and its colon.
    #[inline]
    pub fn key(&mut self) -> Result<Quoted<'a>> {
        if self.peek() != Some(b'"') {
            return Err(self.unexpected("a key in double quotes"));
        }
        let key = self.string()?;
        if self.take(b":") { Ok(key) } else { Err(self.unexpected("':'")) }
    }

    #[cold]
    pub fn unexpected(&self, expected: &str) -> Error {
        match self.rest().split(|byte| b"\r\n".contains(byte)).next() {
            Some([]) | None => error!(Data, "the JSON is cut short: expected {expected}"),
            Some(line) => error!(Data, "not JSON: expected {expected}, found {}", quoted(line)),
        }
    }

    /// What comes next, for a message.
    pub fn upcoming(&self) -> String {
        if self.rest().is_empty() { "nothing more".into() } else { quoted(self.rest()) }
    }

    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.text[self.position..]
    }

    #[inline]
    fn string(&mut self) -> Result<Quoted<'a>> {
        let (rest, mut end, mut has_escapes) = (self.rest(), 1, false);
        loop {
            end += length_of_plain(&rest[end..]);
            match rest[end..] {
                [b'"', ..] => break,
                [b'\\', next, ..] if next != b'\n' => (end, has_escapes) = (end + 2, true),
                _ => return Err(self.unexpected("a string that is closed on its line")),
            }
        }
        self.position += end + 1;
        Ok(Quoted { written: &rest[..=end], has_escapes })
    }

    #[inline]
    fn number(&mut self) -> Result<Scalar<'a>> {
        let rest = self.rest();
        let digits = |from: usize| rest[from..].iter().take_while(|b| b.is_ascii_digit()).count();
        let sign = usize::from(rest.first() == Some(&b'-'));
        let whole = sign + digits(sign);
        let mut end = match rest[sign..] {
            [b'0', b'0'..=b'9', ..] => return Err(self.unexpected("no zero before a number")),
            _ if whole > sign => whole,
            _ if rest.starts_with(b"NaN") => 3,
            _ if rest[sign..].starts_with(b"Infinity") => sign + 8,
            _ => return Err(self.unexpected("a value")),
        };
        if let [b'.', b'0'..=b'9', ..] = rest[end..] {
            end += 1 + digits(end + 1);
        }
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] =
            rest[end..]
        {
            end += 2 + digits(end + 2);
        }
        self.position += end;
        Ok(if end == whole { Scalar::Integer(&rest[..end]) } else { Scalar::Float(&rest[..end]) })
    }

    /// Takes the rest of `{"b64": "..."}`, which is how TensorFlow Serving spells bytes.
    fn base64(&mut self) -> Option<Quoted<'a>> {
        let mut ahead = *self;
        let has_key = ahead.take(b"\"b64\"") && ahead.take(b":") && ahead.peek() == Some(b'"');
        let digits = has_key.then(|| ahead.string().ok())??;
        ahead.take(b"}").then(|| {
            *self = ahead;
            digits
        })
    }
}

/// The number of bytes before the first quote, backslash or line feed.
#[inline]
fn length_of_plain(text: &[u8]) -> usize {
    // Most strings end sooner than a vectorized search starts to pay.
    const SHORT: usize = 16;
    let (start, rest) = text.split_at(text.len().min(SHORT));
    start.iter().position(|byte| matches!(byte, b'"' | b'\\' | b'\n')).unwrap_or_else(|| {
        start.len() + memchr::memchr3(b'"', b'\\', b'\n', rest).unwrap_or(rest.len())
    })
}
