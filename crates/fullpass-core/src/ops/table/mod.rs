//! Operators that prepare vocabularies and lookup tables.
//!
//! They take only constant lists, so they run while tracing or fitting and are never saved.

mod distinct_keys;
mod occurrence;
mod sha1_order;
mod text_column;

pub use distinct_keys::*;
pub use occurrence::*;
pub use sha1_order::*;
pub use text_column::*;

use super::lookup::check_tokens;
use crate::{Node, Result, bail};

/// Refuses `what` unless it is a constant list of strings or integers.
pub(crate) fn check_token_list(list: &Node, what: &str) -> Result<()> {
    check_tokens(list)?;
    if !list.is_constant() || list.ty().rank() != 1 || list.ty().nullable {
        bail!(Graph, "{what} must be a constant list with no nulls, not {}", list.ty());
    }
    Ok(())
}
