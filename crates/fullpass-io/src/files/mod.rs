//! From what a user types to files, and from a file to its reader.

mod objects;
mod open;
mod resolve;

pub use open::open;
pub use resolve::{EXAMPLES_FOLDER, resolve};
