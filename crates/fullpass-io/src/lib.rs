//! The file formats and schemas of fullpass.

mod csv;
mod encoder;
mod input;
mod schema;
mod survey;

pub use csv::CsvInput;
pub use encoder::Encoder;
pub use input::{Input, Piece, Pieces};
pub use schema::{Feature, FeatureKind, Schema};
pub use survey::{ColumnSurvey, Nesting, Survey};
