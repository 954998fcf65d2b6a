//! From what a user types to files, and from a file to its reader.

mod completed;
mod objects;
mod open;
mod partitions;
mod recipe;
mod resolve;
mod table;
mod version;

pub use open::open;
pub use recipe::Recipe;
pub use resolve::{CACHE_EXTENSION, EXAMPLES_FOLDER, resolve};
pub use table::Listing;
