//! Files wherever they are: on a local disk, or in an object store.
//!
//! Everything here blocks its caller, and every error names its file.

// Without the feature there are no objects, so the code that would use one cannot be reached.
#![cfg_attr(not(feature = "cloud"), allow(unreachable_code))]

#[cfg_attr(not(feature = "cloud"), path = "no_cloud.rs")]
mod cloud;
mod finished;
mod folders;
mod local;
mod location;
mod metadata;
mod open_file;
mod reader;
mod scratch;
mod unique;
mod url;
mod writer;

pub use finished::{UNFINISHED, require_finished};
pub use location::Location;
pub use metadata::{Identity, Metadata};
pub use open_file::{Cursor, OpenFile};
pub use reader::Reader;
pub use scratch::{Scratch, TEMPORARY};
pub use unique::unique;
pub use writer::Writer;
