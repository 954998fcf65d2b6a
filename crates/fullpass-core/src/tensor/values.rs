//! The flat elements of a tensor, by how they are stored.

use std::fmt::Debug;
use std::ops::Range;

use super::Strings;
use crate::Storage;

/// A tensor's elements.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Values {
    #[doc(hidden)]
    Bool(Vec<bool>),
    #[doc(hidden)]
    Int(Vec<i64>),
    #[doc(hidden)]
    F32(Vec<f32>),
    #[doc(hidden)]
    F64(Vec<f64>),
    #[doc(hidden)]
    Bytes(Strings),
}

/// An element of fixed width, for writing a kernel once over several storages.
pub trait Element: Copy + Debug + Default + PartialOrd + Send + Sync + 'static {
    /// The elements of `values`, which type checking has shown to be of this storage.
    #[doc(hidden)]
    fn slice(values: &Values) -> &[Self];

    /// The buffer of `values`, which type checking has shown to be of this storage.
    #[doc(hidden)]
    fn buffer(values: &mut Values) -> &mut Vec<Self>;
}

macro_rules! elements {
    ($($element:ty => $variant:ident),+) => {$(
        impl Element for $element {
            #[inline]
            fn slice(values: &Values) -> &[Self] {
                match values {
                    Values::$variant(elements) => elements,
                    other => wrong_storage(other),
                }
            }

            #[inline]
            fn buffer(values: &mut Values) -> &mut Vec<Self> {
                match values {
                    Values::$variant(elements) => elements,
                    other => wrong_storage(other),
                }
            }
        }

        impl From<Vec<$element>> for Values {
            fn from(elements: Vec<$element>) -> Self {
                Self::$variant(elements)
            }
        }
    )+};
}

elements!(bool => Bool, i64 => Int, f32 => F32, f64 => F64);

#[cold]
pub(super) fn wrong_storage(values: &Values) -> ! {
    panic!("a kernel was given {:?} elements, which its type rule excludes", values.storage())
}

/// Matches on [`Values`] with one arm for every `Vec` of an [`Element`] and one for [`Strings`].
#[macro_export]
macro_rules! match_values {
    ($values:expr, $elements:pat => $fixed:expr, $strings:pat => $text:expr $(,)?) => {
        match $values {
            $crate::Values::Bool($elements) => $fixed,
            $crate::Values::Int($elements) => $fixed,
            $crate::Values::F32($elements) => $fixed,
            $crate::Values::F64($elements) => $fixed,
            $crate::Values::Bytes($strings) => $text,
        }
    };
}

impl Default for Values {
    fn default() -> Self {
        Self::Bool(Vec::new())
    }
}

impl From<Strings> for Values {
    fn from(strings: Strings) -> Self {
        Self::Bytes(strings)
    }
}

impl Values {
    /// No elements.
    #[doc(hidden)]
    pub fn new(storage: Storage) -> Self {
        match storage {
            Storage::Bool => Self::Bool(Vec::new()),
            Storage::Int => Self::Int(Vec::new()),
            Storage::F32 => Self::F32(Vec::new()),
            Storage::F64 => Self::F64(Vec::new()),
            Storage::Bytes => Self::Bytes(Strings::default()),
        }
    }

    /// How the elements are stored.
    #[doc(hidden)]
    #[inline]
    pub fn storage(&self) -> Storage {
        match self {
            Self::Bool(_) => Storage::Bool,
            Self::Int(_) => Storage::Int,
            Self::F32(_) => Storage::F32,
            Self::F64(_) => Storage::F64,
            Self::Bytes(_) => Storage::Bytes,
        }
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        match_values!(self, elements => elements.len(), strings => strings.len())
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Appends zero, false or the empty string.
    #[doc(hidden)]
    #[inline]
    pub fn push_default(&mut self) {
        match_values!(self, elements => elements.push(Default::default()), text => text.push(b""));
    }

    /// Appends elements `range` of `source`.
    #[doc(hidden)]
    #[inline]
    pub fn extend_from(&mut self, source: &Self, range: Range<usize>) {
        match_values!(self,
            elements => elements.extend_from_slice(&Element::slice(source)[range]),
            strings => strings.extend_from(source.text(), range),
        );
    }

    /// Appends element `index` of `source`, `times` times.
    #[doc(hidden)]
    #[inline]
    pub fn repeat_from(&mut self, source: &Self, index: usize, times: usize) {
        match_values!(self,
            elements => elements.resize(elements.len() + times, Element::slice(source)[index]),
            strings => (0..times).for_each(|_| strings.push(source.text().get(index))),
        );
    }

    /// Appends the element of `source` at each of `indices`.
    #[doc(hidden)]
    #[inline]
    pub fn take_from(&mut self, source: &Self, indices: impl Iterator<Item = usize>) {
        fn take<T: Element>(out: &mut Vec<T>, source: &[T], at: impl Iterator<Item = usize>) {
            out.extend(at.map(|index| source[index]));
        }
        match_values!(self,
            elements => take(elements, Element::slice(source), indices),
            strings => indices.for_each(|index| strings.push(source.text().get(index))),
        );
    }

    #[inline]
    pub(super) fn reset(&mut self, storage: Storage) {
        if self.storage() == storage {
            match_values!(self, elements => elements.clear(), strings => strings.clear());
        } else {
            *self = Self::new(storage);
        }
    }

    pub(super) fn memory(&self) -> usize {
        fn capacity<T>(elements: &Vec<T>) -> usize {
            elements.capacity() * size_of::<T>()
        }
        match_values!(self, elements => capacity(elements), strings => strings.memory())
    }

    #[inline]
    fn text(&self) -> &Strings {
        match self {
            Self::Bytes(strings) => strings,
            other => wrong_storage(other),
        }
    }
}
