//! Arrow IPC files (Feather) and streams, in and out.

mod blocks;
mod encoder;
mod input;
mod messages;
mod request;

pub use encoder::ArrowEncoder;
pub use input::ArrowInput;
pub(crate) use messages::{FILE_MARK, STREAM_MARK};
pub use request::ArrowRequests;
