//! Walks the records of a chunk, and shows each value to a visitor under its dotted name.

use foldhash::HashMap;
use fullpass_core::{Error, Result, bail};

use super::chunks::{BYTE_ORDER_MARK, Chunk};
use super::cursor::{Cursor, Token};
use super::scalar::{Quoted, Scalar};

/// The most lists and objects that may lie within one another.
pub(super) const MAX_NESTING: usize = 32;
/// Each key holds a copy of the names around it.
const MAX_NAME_BYTES: usize = 4096;

/// What a walk reports to. `at` holds a value's position in each of the lists around it.
pub(super) trait Visitor<'a> {
    /// Gives a dotted name an id, or declines to see its values. A name may be met again.
    fn meet(&mut self, name: &str, parent: Option<usize>) -> Result<Option<usize>>;
    /// Sees each key of a record, or of an object that has an id, before its value.
    fn key(&mut self, _name: &str, _id: Option<usize>) {}
    fn scalar(&mut self, id: usize, at: &[usize], scalar: Scalar<'a>) -> Result<()>;
    fn begin_object(&mut self, id: usize, at: &[usize]) -> Result<()>;
    fn end_list(&mut self, id: usize, at: &[usize], length: usize) -> Result<()>;
    fn end_record(&mut self) -> Result<()>;
}

/// Shows `visitor` every record of `chunk`, and counts them. An error names its line.
pub(super) fn walk<'a>(chunk: &'a Chunk, visitor: &mut impl Visitor<'a>) -> Result<usize> {
    let mut walk = Walk::new(&chunk.text, visitor);
    walk.records(chunk).map(|()| walk.rows).map_err(|error| {
        let line_at = |position| chunk.line_at(position);
        let place = match (line_at(walk.start), line_at(walk.cursor.position)) {
            (first, last) if first == last => format!("line {first}"),
            (first, last) => format!("lines {first} to {last}"),
        };
        let placed = Error::new(error.kind(), format!("{place}: {}", error.message()));
        error.column().into_iter().fold(placed.at_row(walk.rows), Error::in_column)
    })
}

pub(super) struct Walk<'a, 'v, V> {
    pub cursor: Cursor<'a>,
    visitor: &'v mut V,
    keys: Keys<'a>,
    at: Vec<usize>,
    rows: usize,
    /// Where the current record starts.
    start: usize,
}

impl<'a, 'v, V: Visitor<'a>> Walk<'a, 'v, V> {
    pub fn new(text: &'a [u8], visitor: &'v mut V) -> Self {
        let cursor = Cursor::new(text);
        Self { cursor, visitor, keys: Keys::default(), at: Vec::new(), rows: 0, start: 0 }
    }

    fn records(&mut self, chunk: &Chunk) -> Result<()> {
        let mut is_in_array = chunk.is_in_array;
        loop {
            // Files that were joined end to end each bring a mark of their own.
            while self.cursor.take(BYTE_ORDER_MARK) {}
            self.start = self.cursor.position;
            if self.cursor.peek().is_none() && !(is_in_array && chunk.is_last) {
                return Ok(());
            }
            if is_in_array {
                let earlier = self.rows + usize::from(!chunk.is_first);
                if !self.cursor.has_item(earlier, b']')? {
                    is_in_array = false;
                    continue;
                }
            }
            self.cursor.peek();
            self.start = self.cursor.position;
            self.record()?;
            self.rows += 1;
        }
    }

    /// The record that comes next.
    #[inline]
    pub fn record(&mut self) -> Result<()> {
        if !self.cursor.take(b"{") {
            return Err(self.cursor.unexpected("a record, which is an object in braces"));
        }
        self.entries(None, 0)?;
        self.visitor.end_record()
    }

    /// The inside of a record, or of an object under the key `parent`.
    fn entries(&mut self, parent: Option<usize>, depth: usize) -> Result<()> {
        let mut count = 0;
        while self.cursor.has_item(count, b'}')? {
            let key = self.keys.find(parent, self.cursor.key()?, self.visitor)?;
            self.visitor.key(&self.keys.all[key].name, self.keys.all[key].id);
            self.value(key, depth).map_err(|error| error.in_column(&self.keys.all[key].name))?;
            count += 1;
        }
        Ok(())
    }

    #[inline]
    fn value(&mut self, key: usize, depth: usize) -> Result<()> {
        match (self.cursor.token()?, self.keys.all[key].id) {
            (Token::Scalar(scalar), Some(id)) => self.visitor.scalar(id, &self.at, scalar),
            (Token::Scalar(_), None) => Ok(()),
            _ if depth == MAX_NESTING => bail!(Data, "values are nested over {MAX_NESTING} deep"),
            (Token::List, _) => self.items(key, depth + 1),
            (Token::Object, Some(id)) => {
                self.visitor.begin_object(id, &self.at)?;
                self.entries(Some(key), depth + 1)
            }
            (Token::Object, None) => self.skip_entries(key, depth + 1),
        }
    }

    fn items(&mut self, key: usize, depth: usize) -> Result<()> {
        let mut count = 0;
        while self.cursor.has_item(count, b']')? {
            self.at.push(count);
            self.value(key, depth)?;
            self.at.pop();
            count += 1;
        }
        self.keys.all[key].id.map_or(Ok(()), |id| self.visitor.end_list(id, &self.at, count))
    }

    /// The inside of an object under a `key` that the visitor declined.
    fn skip_entries(&mut self, key: usize, depth: usize) -> Result<()> {
        let mut count = 0;
        while self.cursor.has_item(count, b'}')? {
            self.cursor.key()?;
            self.value(key, depth)?;
            count += 1;
        }
        Ok(())
    }
}

/// The keys met so far, each under its parent.
#[derive(Default)]
struct Keys<'a> {
    all: Vec<Key<'a>>,
    places: HashMap<(Option<usize>, &'a [u8]), usize>,
    last: usize,
}

struct Key<'a> {
    parent: Option<usize>,
    written: &'a [u8],
    name: String,
    /// What the visitor calls it.
    id: Option<usize>,
    /// The key that came next last time. Writers mostly keep one order, which saves hashing.
    successor: usize,
}

impl<'a> Keys<'a> {
    #[inline]
    fn find(
        &mut self,
        parent: Option<usize>,
        key: Quoted<'a>,
        visitor: &mut impl Visitor<'a>,
    ) -> Result<usize> {
        let is_it =
            |&at: &usize| self.all[at].parent == parent && self.all[at].written == key.written;
        let found = match self.all.get(self.last).map(|last| last.successor).filter(is_it) {
            Some(found) => found,
            None => match self.places.get(&(parent, key.written)) {
                Some(&found) => found,
                None => self.add(parent, key, visitor)?,
            },
        };
        self.all[self.last].successor = found;
        self.last = found;
        Ok(found)
    }

    #[cold]
    fn add(
        &mut self,
        parent: Option<usize>,
        key: Quoted<'a>,
        visitor: &mut impl Visitor<'a>,
    ) -> Result<usize> {
        let outer = parent.map(|parent| &self.all[parent]);
        let name = match outer {
            Some(outer) => format!("{}.{}", outer.name, key.text()?),
            None => key.text()?.into_owned(),
        };
        if name.len() > MAX_NAME_BYTES {
            bail!(Data, "a key, with those around it, is longer than {MAX_NAME_BYTES} bytes");
        }
        let id = visitor.meet(&name, outer.and_then(|outer| outer.id))?;
        self.places.insert((parent, key.written), self.all.len());
        self.all.push(Key { parent, written: key.written, name, id, successor: 0 });
        Ok(self.all.len() - 1)
    }
}
