//! A protobuf message as its text spells it, known fields and unknown ones alike.

use std::fmt::{self, Write};

use fullpass_core::{Error, Result, error, quoted};

/// Named values in the order they were written. A repeated field appears once for each value.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Message {
    pub entries: Vec<Entry>,
}

/// One `name: value`.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub name: String,
    pub content: Content,
    /// The line of the text, for errors; 0 if there was no text.
    pub line: usize,
}

/// The value of a field, as far as it can be understood without the field's definition.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Content {
    /// A number, a boolean or an enum's name.
    Word(String),
    /// A quoted string.
    Bytes(Vec<u8>),
    Message(Message),
}

/// An error at a line of a schema's text.
pub(super) fn at_line(line: usize, problem: impl fmt::Display) -> Error {
    error!(Schema, "line {line}: {problem}")
}

impl Message {
    /// Every value of a repeated field.
    pub fn all(&self, name: &'static str) -> impl DoubleEndedIterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.name == name)
    }

    /// Every value of a repeated field, each understood by `read`.
    pub fn each<'a, T>(
        &'a self,
        name: &'static str,
        read: impl FnMut(&'a Entry) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.all(name).map(read).collect()
    }

    /// The value of a singular field, understood by `read`. Of several, the last counts.
    pub fn get<'a, T>(
        &'a self,
        name: &'static str,
        read: impl FnOnce(&'a Entry) -> Result<T>,
    ) -> Result<Option<T>> {
        self.all(name).next_back().map(read).transpose()
    }

    /// The value of a singular field, or protobuf's default if it is not given.
    pub fn get_or_default<'a, T: Default>(
        &'a self,
        name: &'static str,
        read: impl FnOnce(&'a Entry) -> Result<T>,
    ) -> Result<T> {
        Ok(self.get(name, read)?.unwrap_or_default())
    }

    /// Adds a field.
    pub fn push(&mut self, name: &str, content: impl Into<Content>) {
        self.entries.push(Entry { name: name.to_owned(), content: content.into(), line: 0 });
    }

    /// This message with one more field.
    pub fn with(mut self, name: &str, content: impl Into<Content>) -> Self {
        self.push(name, content);
        self
    }

    /// A message of one field.
    pub fn of(name: &str, content: impl Into<Content>) -> Self {
        Self::default().with(name, content)
    }

    /// A message of one repeated field.
    pub fn repeated(name: &str, items: impl IntoIterator<Item = impl Into<Content>>) -> Self {
        items.into_iter().fold(Self::default(), |message, item| message.with(name, item))
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, indent: usize) -> fmt::Result {
        for Entry { name, content, .. } in &self.entries {
            write!(f, "{:indent$}{name}", "")?;
            match content {
                Content::Word(word) => writeln!(f, ": {word}")?,
                Content::Bytes(bytes) => {
                    f.write_str(": \"")?;
                    write_escaped(f, bytes)?;
                    f.write_str("\"\n")?;
                }
                Content::Message(inner) => {
                    f.write_str(" {\n")?;
                    inner.write(f, indent + 2)?;
                    writeln!(f, "{:indent$}}}", "")?;
                }
            }
        }
        Ok(())
    }
}

/// Letters of any alphabet stay readable, as protobuf's own writer leaves them.
fn write_escaped(f: &mut fmt::Formatter<'_>, bytes: &[u8]) -> fmt::Result {
    for chunk in bytes.utf8_chunks() {
        chunk.valid().chars().try_for_each(|character| match character {
            '"' | '\\' => write!(f, "\\{character}"),
            _ if character.is_ascii_control() => write!(f, "\\{:03o}", u32::from(character)),
            _ => f.write_char(character),
        })?;
        chunk.invalid().iter().try_for_each(|byte| write!(f, "\\{byte:03o}"))?;
    }
    Ok(())
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, 0)
    }
}

impl Entry {
    pub fn message(&self) -> Result<&Message> {
        match &self.content {
            Content::Message(message) => Ok(message),
            _ => Err(self.expected("a message in braces")),
        }
    }

    pub fn bytes(&self) -> Result<Vec<u8>> {
        match &self.content {
            Content::Bytes(bytes) => Ok(bytes.clone()),
            _ => Err(self.expected("a quoted string")),
        }
    }

    pub fn text(&self) -> Result<String> {
        String::from_utf8(self.bytes()?).map_err(|_| self.expected("UTF-8 text"))
    }

    pub fn integer(&self) -> Result<i64> {
        self.word("an integer", |word| {
            let (sign, digits) = word.strip_prefix('-').map_or((1, word), |digits| (-1, digits));
            let (digits, radix) = match digits.as_bytes() {
                [b'0', b'x' | b'X', ..] => (&digits[2..], 16),
                [b'0', ..] => (digits, 8),
                _ => (digits, 10),
            };
            (sign * i128::from(u64::from_str_radix(digits, radix).ok()?)).try_into().ok()
        })
    }

    pub fn float(&self) -> Result<f64> {
        self.word("a number", |word| {
            word.parse().ok().or_else(|| word.strip_suffix(['f', 'F'])?.parse().ok())
        })
    }

    pub fn boolean(&self) -> Result<bool> {
        self.word("true or false", |word| match word {
            "true" | "True" | "t" | "1" => Some(true),
            "false" | "False" | "f" | "0" => Some(false),
            _ => None,
        })
    }

    /// The name of an enum's value, which may be written as its name or its number.
    pub fn choice(&self, values: &[(&'static str, &str)]) -> Result<&'static str> {
        let names: Vec<&str> = values.iter().map(|(name, _)| *name).collect();
        self.word(&format!("one of {}", names.join(", ")), |word| {
            values.iter().find(|(name, number)| [*name, *number].contains(&word)).map(|v| v.0)
        })
    }

    /// Says that this field should hold something else.
    pub fn expected(&self, what: &str) -> Error {
        let found = match &self.content {
            Content::Word(word) => word.clone(),
            Content::Bytes(bytes) => quoted(bytes),
            Content::Message(_) => "a message".to_owned(),
        };
        at_line(self.line, format_args!("'{}' takes {what}, but found {found}", self.name))
    }

    fn word<T>(&self, what: &str, read: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        let value = if let Content::Word(word) = &self.content { read(word) } else { None };
        value.ok_or_else(|| self.expected(what))
    }
}

/// Where a field was written is no part of what it says.
impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.content == other.content
    }
}

impl Content {
    /// A number, a boolean or an enum's name.
    pub fn word(word: impl ToString) -> Self {
        Self::Word(word.to_string())
    }
}

impl From<&str> for Content {
    fn from(text: &str) -> Self {
        Self::Bytes(text.into())
    }
}

impl From<Message> for Content {
    fn from(message: Message) -> Self {
        Self::Message(message)
    }
}
