//! JSON Lines, in and out. `docs/formats.md` says what is accepted and what it means.
//!
//! [`chunks`] cuts a file between records. Any thread can then [`walk`] a chunk, to [`decode`]
//! its columns or to [`infer`] their types.

mod chunks;
mod cursor;
mod decode;
mod encoder;
mod infer;
mod input;
mod list;
mod request;
mod scalar;
#[cfg(test)]
mod tests;
mod walk;

pub use encoder::JsonEncoder;
pub(crate) use encoder::{put_element, put_row};
pub use input::JsonInput;
pub(crate) use list::parse_list;
pub use request::JsonRequests;
pub(crate) use scalar::is_iso_date;
