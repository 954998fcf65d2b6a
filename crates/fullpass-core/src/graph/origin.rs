//! The line of the user's code that made a node.

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A place in the user's code, kept so that an error in the data can point back to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Origin(Arc<str>);

thread_local! {
    static CURRENT: RefCell<Option<Origin>> = const { RefCell::new(None) };
}

#[doc(hidden)]
impl Origin {
    /// Line `line` of `file`.
    pub fn new(file: &str, line: u32) -> Self {
        Self(format!("{file}:{line}").into())
    }

    /// Attributes to `origin` every node that `build` makes on this thread.
    pub fn scope<T>(origin: Option<Self>, build: impl FnOnce() -> T) -> T {
        let outer = CURRENT.replace(origin);
        let built = build();
        CURRENT.set(outer);
        built
    }

    pub(super) fn current() -> Option<Self> {
        CURRENT.with_borrow(Clone::clone)
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
