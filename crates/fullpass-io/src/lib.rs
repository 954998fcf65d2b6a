//! The file formats and schemas of fullpass.

mod encoder;
mod input;
mod survey;

pub use encoder::Encoder;
pub use input::{Input, Piece, Pieces};
pub use survey::{ColumnSurvey, Nesting, Survey};
