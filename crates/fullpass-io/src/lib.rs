//! The file formats and schemas of fullpass.
